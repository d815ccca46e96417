kind: regression_ensemble
name: simulated
title: ''
about: ''
paper: null
based_on: null
seed: 1
sweep: {}
sweep_options:
  sample: null
  include: {}
  curves: true
  readings: false
  names: {}
  value_names: {}
runs: 2
data:
  rows: 30
  columns: 5
  coefficients: [3.0, 1.5, 0.0, 0.0, 2.0]
  correlation: 0.5
  noise: 1.0
  degrees_of_freedom: null
  outlier_share: 0.0
  shift: 20.0
  leverage: 0.0
methods:
  lasso: {type: lasso, alpha: 0.1, adaptive: false, relax: false, cv: 10, standardize: true, fit_intercept: true,
    random_state: 0}
claims: []
