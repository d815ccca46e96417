# Does a verdict on the faulty sensors depend on the fraction?
extends: faulty_sensors
title: Faulty sensors, by L1 bound
about: The paper bounds the L1 norm at 0.8 times that of the RLS weights. Here that fraction varies.
runs: 100  # our choice, as are the swept values
methods:
  sss_matched: {zeros: {match: table1}}  # at each sample, as many zeros as the paper's LASSO has
sweep:
  methods.table1.fraction, methods.lasso.fraction: [[0.5, 0.5], [0.6, 0.6], [0.7, 0.7], [0.8, 0.8], [0.9, 0.9]]
sweep_options:
  names: {methods.table1.fraction: the LASSO's fraction}
  curves: false
