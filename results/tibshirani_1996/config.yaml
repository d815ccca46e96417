kind: regression_ensemble
name: tibshirani_1996
title: The lasso against least squares and ridge
about: Four examples with correlated columns, scored by the median of (b − β)ᵀV(b − β). Our main reading fits an
  intercept, as the paper's definition of the lasso does, and the other leaves it out. The error of least squares
  does not depend on β, so examples 1 and 2 should print the same one. They do not, and we also try example 1 with
  the σ of example 3. The paper cross-validates the lasso over 15 bounds, and we do over 100 penalties.
paper:
  title: Tibshirani, "Regression shrinkage and selection via the lasso" (1996)
  states: {data.correlation: 0.5, methods.least_squares.type: least_squares, methods.lasso.type: lasso, methods.lasso.alpha: cv,
    methods.lasso.cv: 5, methods.ridge.type: ridge, methods.ridge.alpha: cv, methods.ridge.cv: 5}
  figures: {}
  tables:
  - title: Tables 3, 6 and 7
    runs: 50
    by: [data.coefficients]
    columns:
    - {label: Least squares, metric: median_slope_error, method: least_squares, rows: all}
    - {label: Lasso, metric: median_slope_error, method: lasso, rows: all}
    - {label: Ridge, metric: median_slope_error, method: ridge, rows: all}
    - {label: The lasso's zeros, metric: zeros, method: lasso, rows: all}
    rows:
    - [1, 2.79 (0.12), 2.43 (0.14), 3.21 (0.12), 3.3]
    - [2, 6.50 (0.64), 5.30 (0.45), 2.30 (0.22), 3.0]
    - [3, 2.89 (0.04), 0.89 (0.01), 3.53 (0.05), 3.0]
  - title: Table 8
    runs: 50
    by: [data.coefficients]
    columns:
    - {label: Least squares, metric: median_slope_error, method: least_squares, rows: all}
    - {label: Ridge, metric: median_slope_error, method: ridge, rows: all}
    rows:
    - [4, 137.3 (7.3), 57.4 (1.4)]
  closest: false
based_on: null
seed: 1
sweep:
  data.coefficients, data.rows, data.columns, data.noise, data.correlation_pattern, data.variance:
  - - [3, 1.5, 0, 0, 2]
    - 20
    - 8
    - 3
    - ar1
    - 1
  - - [0.85, 0.85, 0.85, 0.85, 0.85, 0.85, 0.85, 0.85]
    - 20
    - 8
    - 3
    - ar1
    - 1
  - - [5]
    - 20
    - 8
    - 2
    - ar1
    - 1
  - - [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 2, 2, 2, 2,
      2, 2, 2, 2, 2]
    - 100
    - 40
    - 15
    - equal
    - 2
  methods.lasso.fit_intercept, methods.least_squares.fit_intercept, methods.ridge.fit_intercept:
  - [true, true, true]
  - [false, false, false]
sweep_options:
  sample: null
  include:
    σ is 2:
      at:
        data.coefficients: [3, 1.5, 0, 0, 2]
        data.noise: 2
      searched: true
  curves: true
  table: [median_slope_error]
  readings: false
  names: {data.coefficients: example, methods.lasso.fit_intercept: the intercept}
  value_names:
    data.coefficients:
    - '1'
    - '2'
    - '3'
    - '4'
    methods.lasso.fit_intercept: [fitted, left out]
runs: 200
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
  least_squares: {type: least_squares, label: Least squares, fit_intercept: true}
  lasso: {type: lasso, label: Lasso, alpha: cv, adaptive: false, adaptive_power: 1.0, relax: auto, cv: 5, standardize: true,
    fit_intercept: true, random_state: 0}
  ridge: {type: ridge, label: Ridge, alpha: cv, fit_intercept: true, cv: 5, standardize: true, random_state: 0}
claims: []
