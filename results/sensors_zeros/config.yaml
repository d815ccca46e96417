kind: ensemble
name: sensors_zeros
title: Faulty sensors, MSE against zeros
about: Each method is traced from few zeros to many. The relaxed LASSO refits the LASSO's nonzero weights by least
  squares, so the gap between the two is the bias of shrinkage.
paper:
  title: de Campos and Apolinário, "Shrinkage methods applied to adaptive filters"
  states: {}
based_on: null
seed: 1
sweep:
  methods.lasso.fraction, methods.relaxed.fraction, methods.sss.zeros:
  - [0.98, 0.98, 1]
  - [0.9, 0.9, 4]
  - [0.8, 0.8, 7]
  - [0.7, 0.7, 10]
  - [0.6, 0.6, 13]
  - [0.5, 0.5, 16]
  - [0.4, 0.4, 20]
runs: 100
samples: 1000
scenario:
  type: faulty_sensors
  noise_variance: 0.001
  impulse_probability: 0.0
  impulse_variance: 1.0
  sensors: 50
  faulty: [10, 20, 22, 39, 40]
  fault_variance: 0.001
  fault_model: driving
methods:
  sss: {type: subset, delta: 0.01, forgetting: 1.0, zeros: 8}
  lasso: {type: lasso, delta: 0.01, forgetting: 1.0, fraction: 0.8}
  relaxed: {type: relaxed_lasso, delta: 0.01, forgetting: 1.0, fraction: 0.8}
  lasso_loosest: {type: lasso, delta: 0.01, forgetting: 1.0, fraction: 0.99}
extra_curves: []
near_zero: 0.01
theory: null
claims:
- type: below
  says: The fraction controls the number of zeros, so a smaller one than 0.99 gives more.
  method: [lasso_loosest]
  rows: all
  metric: zeros
  than: [lasso]
- type: below
  says: At the same number of zeros, the exact LASSO has a lower MSE than subset selection.
  method: [lasso]
  rows: all
  metric: mse_db
  than: [sss]
  if_zeros_within: 1.0
- type: below
  says: Refitting the LASSO's nonzero weights lowers its MSE (our claim, not the paper's).
  method: [relaxed]
  rows: all
  metric: mse_db
  than: [lasso]
