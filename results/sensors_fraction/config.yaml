kind: ensemble
name: sensors_fraction
title: Faulty sensors, by L1 bound
about: The paper bounds the L1 norm at 0.8 times that of the RLS weights. Here that fraction varies.
paper:
  title: de Campos and Apolinário, "Shrinkage methods applied to adaptive filters"
  states:
    runs: 500
    scenario.type: faulty_sensors
    scenario.sensors: 50
    scenario.faulty: [10, 20, 22, 39, 40]
    methods.rls.type: rls
    methods.rls.forgetting: 1
    methods.sss.type: subset
    methods.sss.forgetting: 1
    methods.sss.zeros: 15
    methods.table1.type: conceptual_lasso
    methods.table1.forgetting: 1
    methods.table1.fraction: 0.8
  figures: {zero_counts: Fig. 4, learning_curves: Fig. 5}
  tables: []
  closest: false
based_on: faulty_sensors
seed: 1
sweep:
  methods.table1.fraction, methods.lasso.fraction:
  - [0.5, 0.5]
  - [0.6, 0.6]
  - [0.7, 0.7]
  - [0.8, 0.8]
  - [0.9, 0.9]
sweep_options:
  sample: null
  include: {}
  curves: false
  table: []
  readings: false
  names: {methods.table1.fraction: the LASSO's fraction}
  value_names: {}
runs: 100
samples: 1000
scenario:
  type: faulty_sensors
  complex: false
  noise_variance: 0.001
  impulse_probability: 0.0
  impulse_variance: 1.0
  drift_variance: 0.0
  drift_zeros: false
  sensors: 50
  faulty: [10, 20, 22, 39, 40]
  fault_variance: 0.001
  fault_model: driving
  correlation: 0.0
  gains: equal
methods:
  rls: {type: rls, label: RLS, delta: 0.01, forgetting: 1.0}
  sss: {type: subset, label: 'Subset selection, {zeros} zeros', delta: 0.01, forgetting: 1.0, zeros: 15}
  table1: {type: conceptual_lasso, label: The paper's LASSO, delta: 0.01, forgetting: 1.0, fraction: 0.8}
  lasso: {type: lasso, label: The exact LASSO, delta: 0.01, forgetting: 1.0, fraction: 0.8}
  sss_matched:
    type: subset
    label: Subset selection, {zeros} zeros
    delta: 0.01
    forgetting: 1.0
    zeros: {match: table1, at: each_sample}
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
  says: The LASSO has a lower MSE than subset selection with the printed number of zeros.
  headline: true
  ours: false
  method: [table1]
  rows: all
  metric: mse_db
  than: [sss]
- type: near
  says: The LASSO zeroes about 15 weights.
  headline: true
  ours: false
  method: [table1]
  rows: all
  metric: zeros
  tolerance: 2.0
  value: 15.0
  printed: true
- type: near
  says: In that comparison the two have a similar number of zeros.
  headline: false
  ours: false
  method: [table1]
  rows: all
  metric: zeros
  tolerance: 2.0
  to: sss
  printed: false
- type: below
  says: The LASSO has a lower MSE than subset selection with a matched number of zeros.
  headline: true
  ours: false
  method: [table1]
  rows: all
  metric: mse_db
  than: [sss_matched]
  if_zeros_within: 1.0
- type: near
  says: The LASSO zeroes the faulty sensors.
  headline: false
  ours: false
  method: [table1]
  rows: all
  metric: faulty_zeroed
  tolerance: 0.2
  value: 1.0
  printed: false
- type: near
  says: Subset selection zeroes the faulty sensors.
  headline: false
  ours: false
  method: [sss]
  rows: all
  metric: faulty_zeroed
  tolerance: 0.2
  value: 1.0
  printed: false
- type: near
  says: Table I solves the LASSO, so it has as many zeros as the exact solution.
  headline: false
  ours: false
  method: [table1]
  rows: all
  metric: zeros
  tolerance: 1.0
  to: lasso
  printed: false
