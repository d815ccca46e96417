# Does a verdict on the echo path depend on the noise?
extends: g168_echo
title: G.168, by noise level
about: The paper gives no level for the measurement noise.
runs: 100  # our choice, as are the swept values
sweep:
  # sss_matched follows the count of zeros that table1 has at each level.
  scenario.noise_variance, methods.sss_matched.zeros: [[1e-5, 19], [1e-4, 19], [1e-3, 21], [1e-2, 24], [1e-1, 12]]
