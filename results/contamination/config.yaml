kind: regression_ensemble
name: contamination
title: Robust regression, by share of outliers
about: Three of twenty correlated columns matter. An outlier's response is shifted by 20; with leverage 5 its predictors
  are scattered too, by five standard deviations. Errors are measured on fresh rows without outliers.
paper:
  title: Muthukrishnan and Mahalakshmi, "L1 penalized regression procedures for feature selection" (2018)
  states: {}
  figures: {}
  tables: []
  closest: false
based_on: null
seed: 1
sweep:
  data.leverage: [0, 5]
  data.outlier_share: [0, 0.05, 0.1, 0.2, 0.3, 0.4]
sweep_options:
  sample: null
  include: {}
  curves: true
  table: []
  readings: false
  names: {}
  value_names: {}
runs: 30
data:
  rows: 100
  columns: 20
  coefficients: [3.0, 1.5, 0.0, 0.0, 2.0]
  correlation: 0.5
  correlation_pattern: ar1
  variance: 1.0
  covariance: null
  noise: 1.0
  distribution: null
  degrees_of_freedom: null
  outlier_share: 0.0
  shift: 20.0
  leverage: 0.0
  leverage_shift: 0.0
methods:
  lasso: {type: lasso, label: Lasso, alpha: ebic, adaptive: false, adaptive_power: 1.0, relax: auto, cv: 10, standardize: true,
    fit_intercept: true, random_state: 0}
  lad: {type: lad, label: LAD, alpha: ebic, adaptive: false, adaptive_power: 1.0, relax: auto, cv: 10, standardize: true,
    fit_intercept: true, random_state: 0}
  adaptive_lad: {type: lad, label: Adaptive LAD, alpha: ebic, adaptive: true, adaptive_power: 1.0, relax: auto,
    cv: 10, standardize: true, fit_intercept: true, random_state: 0}
  huber: {type: huber, label: Huber, alpha: ebic, adaptive: true, adaptive_power: 1.0, relax: auto, cv: 10, standardize: true,
    fit_intercept: true, random_state: 0, threshold: 1.345}
  lts: {type: sparse_lts, label: Sparse LTS, alpha: ebic, adaptive: false, adaptive_power: 1.0, relax: auto, cv: 10,
    standardize: trimmed, fit_intercept: true, random_state: 0, keep: 0.75, reweight: true, starts: 500, screen: true}
  mte: {type: mte, label: MTE, alpha: ebic, adaptive: true, adaptive_power: 1.0, relax: auto, cv: 10, standardize: true,
    fit_intercept: true, random_state: 0, tangent: 0.1, order: 1}
claims:
- type: below
  says: Every robust method has a lower median squared error than the lasso.
  headline: false
  ours: false
  method: [lad, adaptive_lad, huber, lts, mte]
  rows: all
  metric: median_squared_error
  than: [lasso]
- type: below
  says: MTE and Huber have the lowest errors.
  headline: false
  ours: false
  method: [mte, huber]
  rows: all
  metric: median_squared_error
  than: [lasso, lad, adaptive_lad, lts]
- type: near
  says: The robust methods find the true variables despite outliers and correlated columns.
  headline: false
  ours: false
  method: [lad, adaptive_lad, huber, lts, mte]
  rows: all
  metric: true_selected
  tolerance: 0.3
  value: 3.0
  printed: false
