kind: ensemble
name: g168_zeros
title: G.168, MSE against zeros
about: Each method is traced from few zeros to many. The relaxed LASSO refits the LASSO's nonzero weights by least
  squares, so the gap between the two is the bias of shrinkage.
paper:
  title: de Campos and Apolinário, "Shrinkage methods applied to adaptive filters"
  states: {}
  figures: {}
  tables: []
  closest: false
based_on: null
seed: 1
sweep:
  methods.lasso.fraction, methods.relaxed.fraction:
  - [0.98, 0.98]
  - [0.95, 0.95]
  - [0.9, 0.9]
  - [0.85, 0.85]
  - [0.75, 0.75]
  - [0.6, 0.6]
  - [0.45, 0.45]
sweep_options:
  sample: null
  include: {}
  curves: false
  table: []
  readings: false
  names: {methods.lasso.fraction: the LASSO's fraction}
  value_names: {}
runs: 100
samples: 1000
scenario: {type: g168, complex: false, impulse_probability: 0.0, impulse_variance: 1.0, drift_variance: 0.0, drift_zeros: false,
  delay: 0, pole: 0.9, model: 1, echo_return_loss: 0.0}
methods:
  sss:
    type: subset
    label: Subset selection
    delta: 0.01
    forgetting: 1.0
    zeros: {match: lasso, at: each_sample}
  lasso: {type: lasso, label: The exact LASSO, delta: 0.01, forgetting: 1.0, fraction: 0.8}
  relaxed: {type: relaxed_lasso, label: The relaxed LASSO, delta: 0.01, forgetting: 1.0, fraction: 0.8}
  lasso_loosest: {type: lasso, label: The LASSO at 0.99, delta: 0.01, forgetting: 1.0, fraction: 0.99}
windows: {}
levels: {}
tuning: {metric: excess_mse_db, window: null, runs: null}
extra_curves: []
figures: {}
zero_threshold: 0.0
near_zero: 0.01
theory: null
claims:
- type: below
  says: The fraction controls the number of zeros, so a smaller one than 0.99 gives more.
  headline: false
  ours: false
  method: [lasso_loosest]
  rows: all
  metric: zeros
  than: [lasso]
- type: below
  says: At the same number of zeros, the exact LASSO has a lower MSE than subset selection.
  headline: false
  ours: false
  method: [lasso]
  rows: all
  metric: mse_db
  than: [sss]
  if_zeros_within: 1.0
- type: below
  says: Refitting the LASSO's nonzero weights lowers its MSE (our claim, not the paper's).
  headline: false
  ours: true
  method: [relaxed]
  rows: all
  metric: mse_db
  than: [lasso]
