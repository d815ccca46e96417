kind: ensemble
name: sweep
title: ''
about: ''
paper: null
based_on: ensemble
seed: 1
sweep:
  methods.sss.zeros: [0, 3]
runs: 3
samples: 40
scenario:
  type: faulty_sensors
  noise_variance: 0.001
  impulse_probability: 0.0
  impulse_variance: 1.0
  sensors: 6
  faulty: [2]
  fault_variance: 0.001
  fault_model: driving
methods:
  rls: {type: rls, delta: 0.01, forgetting: 1.0}
  sss: {type: subset, delta: 0.01, forgetting: 1.0, zeros: 2}
  lasso: {type: lasso, delta: 0.01, forgetting: 1.0, fraction: 0.8}
  nlms: {type: nlms, step: 0.5, delta: 0.001}
extra_curves: []
near_zero: 0.01
theory: rls
claims:
- type: below
  says: RLS has the lower MSE.
  method: [rls]
  rows: all
  metric: mse_db
  than: [sss]
