# Does a verdict on the faulty sensors depend on the noise?
extends: faulty_sensors
title: Faulty sensors, by noise level
about: The paper gives no level for the measurement noise.
runs: 100  # our choice, as are the swept values
sweep:
  # sss_matched follows the count of zeros that table1 has at each level.
  scenario.noise_variance, methods.sss_matched.zeros: [[1e-4, 7], [1e-2, 7], [1, 5], [10, 2]]
