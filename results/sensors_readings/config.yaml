kind: ensemble
name: sensors_readings
title: Faulty sensors, over the paper's readings
about: The paper does not state what its sensors read, what a faulty one does, the noise, the length of a run, how
  RLS starts, or what counts as a zero. A reading is one choice of all of them.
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
  scenario.fault_model: [driving, ignored, masking]
  scenario.fault_variance: [0.001, 1]
  scenario.correlation: [0, 0.5, 0.9, 0.99]
  scenario.gains: [equal, uniform]
  scenario.noise_variance: [0.001, 1.0e-06, 0.01, 0.1]
  samples: [1000, 250, 500, 2000]
  methods.table1.delta, methods.lasso.delta, methods.sss.delta, methods.sss_matched.delta, methods.rls.delta:
  - [0.01, 0.01, 0.01, 0.01, 0.01]
  - [0.0001, 0.0001, 0.0001, 0.0001, 0.0001]
  - [1, 1, 1, 1, 1]
  zero_threshold: [0, 0.001, 0.01]
sweep_options:
  sample: 120
  include:
    Our main settings:
      at: {}
      searched: false
    Correlated sensors of unequal gain, with faults that the plant ignores:
      at: {scenario.correlation: 0.9, scenario.gains: uniform, scenario.fault_model: ignored, samples: 500}
      searched: true
    Very highly correlated sensors of unequal gain, with faults that the plant ignores:
      at: {scenario.correlation: 0.99, scenario.gains: uniform, scenario.fault_model: ignored, samples: 500}
      searched: true
  curves: false
  table: []
  readings: true
  names: {scenario.fault_model: the fault model, scenario.fault_variance: a faulty reading's variance, scenario.correlation: the
      sensors' correlation, scenario.gains: the sensors' gain, scenario.noise_variance: the noise variance, samples: the
      number of samples, methods.table1.delta: delta, zero_threshold: the threshold for a zero}
  value_names:
    scenario.gains: [equal, unequal]
runs: 40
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
