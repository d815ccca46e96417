kind: ensemble
name: sweep
title: ''
about: ''
paper: null
based_on: ensemble
seed: 1
sweep:
  methods.sss.zeros: [1, 3]
sweep_options:
  sample: null
  include: {}
  curves: true
  readings: false
  names: {}
  value_names: {}
runs: 3
samples: 40
scenario:
  type: faulty_sensors
  noise_variance: 0.001
  impulse_probability: 0.0
  impulse_variance: 1.0
  drift_variance: 0.0
  drift_zeros: false
  sensors: 6
  faulty: [2]
  fault_variance: 0.001
  fault_model: driving
  correlation: 0.0
  gains: equal
methods:
  rls: {type: rls, delta: 0.01, forgetting: 1.0}
  sss: {type: subset, delta: 0.01, forgetting: 1.0, zeros: 2}
  lasso: {type: lasso, delta: 0.01, forgetting: 1.0, fraction: 0.8}
  nlms: {type: nlms, step: 0.5, delta: 0.001}
windows: {}
levels: {}
tuning: {metric: mse_db, window: null, runs: null}
extra_curves: []
figures: {}
zero_threshold: 0.0
near_zero: 0.01
theory: rls
claims:
- type: below
  says: RLS has the lower MSE.
  headline: false
  ours: false
  method: [rls]
  rows: all
  metric: mse_db
  than: [sss]
