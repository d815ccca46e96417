# The fair comparison: error at the same number of zeros. Every setting is our choice.
kind: ensemble
title: Faulty sensors, MSE against zeros
about: >-
  Each method is traced from few zeros to many. The relaxed LASSO refits the LASSO's nonzero weights by least squares,
  so the gap between the two is the bias of shrinkage.
paper:
  title: de Campos and Apolinário, "Shrinkage methods applied to adaptive filters"
runs: 100
samples: 1000
scenario: {type: faulty_sensors}  # as in faulty_sensors.yaml
methods:
  sss: {type: subset, zeros: {match: lasso}, delta: 0.01, label: Subset selection}
  lasso: {type: lasso, fraction: 0.8, delta: 0.01, label: The exact LASSO}
  relaxed: {type: relaxed_lasso, fraction: 0.8, delta: 0.01, label: The relaxed LASSO}
  lasso_loosest: {type: lasso, fraction: 0.99, delta: 0.01, label: The LASSO at 0.99}
sweep:
  methods.lasso.fraction, methods.relaxed.fraction:
    [[0.98, 0.98], [0.9, 0.9], [0.8, 0.8], [0.7, 0.7], [0.6, 0.6], [0.5, 0.5], [0.4, 0.4]]
sweep_options:
  curves: false
  names: {methods.lasso.fraction: the LASSO's fraction}
claims:
  - says: The fraction controls the number of zeros, so a smaller one than 0.99 gives more.
    type: below
    metric: zeros
    method: lasso_loosest
    than: lasso
  - says: At the same number of zeros, the exact LASSO has a lower MSE than subset selection.
    type: below
    metric: mse_db
    method: lasso
    than: sss
    if_zeros_within: 1
  - says: Refitting the LASSO's nonzero weights lowers its MSE (our claim, not the paper's).
    ours: true
    type: below
    metric: mse_db
    method: relaxed
    than: lasso
