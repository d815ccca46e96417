# Does a verdict on the echo path depend on the fraction?
extends: g168_echo
title: G.168, by fraction
about: The paper fixes the fraction at 0.85. Here sss_matched follows the count of zeros that table1 has at each value.
runs: 100  # our choice, as are the swept values
sweep:
  methods.table1.fraction, methods.lasso.fraction, methods.sss_matched.zeros:
    [[0.7, 0.7, 42], [0.75, 0.75, 34], [0.85, 0.85, 21], [0.95, 0.95, 10]]
