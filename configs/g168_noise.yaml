# Does a verdict on the echo path depend on the noise?
extends: g168_echo
title: G.168, by noise level
about: The paper gives no level for the measurement noise.
runs: 100  # our choice, as are the swept values
methods:
  sss_matched: {zeros: {match: table1}}  # at each sample, as many zeros as the paper's LASSO has
sweep:
  scenario.noise_variance: [1e-5, 1e-4, 1e-3, 1e-2, 1e-1]
sweep_options:
  names: {scenario.noise_variance: the noise variance}
