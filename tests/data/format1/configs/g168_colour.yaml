# Does a verdict on the echo path depend on the input?
extends: g168_echo
title: G.168, by input colour
about: The paper does not say what the input is. A pole of 0 is white noise.
runs: 100  # our choice, as are the swept values
sweep:
  # sss_matched follows the count of zeros that table1 has at each pole.
  scenario.pole, methods.sss_matched.zeros: [[0, 19], [0.5, 20], [0.7, 20], [0.9, 21], [0.95, 22]]
