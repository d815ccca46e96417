# Does a verdict on the faulty sensors depend on the noise?
extends: faulty_sensors
title: Faulty sensors, by noise level
about: The paper gives no level for the measurement noise.
runs: 100  # our choice, as are the swept values
methods:
  sss_matched: {zeros: {match: table1}}  # at each sample, as many zeros as the paper's LASSO has
sweep:
  scenario.noise_variance: [1e-4, 1e-2, 1, 10]
sweep_options:
  names: {scenario.noise_variance: the noise variance}
