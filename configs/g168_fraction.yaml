# Does a verdict on the echo path depend on the fraction?
extends: g168_echo
title: G.168, by L1 bound
about: The paper bounds the L1 norm at 0.85 times that of the RLS weights. Here that fraction varies.
runs: 100  # our choice, as are the swept values
methods:
  sss_matched: {zeros: {match: table1}}  # at each sample, as many zeros as the paper's LASSO has
sweep:
  methods.table1.fraction, methods.lasso.fraction: [[0.7, 0.7], [0.75, 0.75], [0.85, 0.85], [0.95, 0.95]]
sweep_options:
  names: {methods.table1.fraction: the LASSO's fraction}
  curves: false
