# Tables 3, 6, 7 and 8 of the paper behind the lasso.
kind: regression_ensemble
title: The lasso against least squares and ridge
about: >-
  Four examples with correlated columns, scored by the median of (b − β)ᵀV(b − β). Our main reading fits an intercept,
  as the paper's definition of the lasso does, and the other leaves it out. The error of least squares does not depend
  on β, so examples 1 and 2 should print the same one. They do not, and we also try example 1 with the σ of example 3.
  The paper cross-validates the lasso over 15 bounds, and we do over 100 penalties.
paper:
  title: Tibshirani, "Regression shrinkage and selection via the lasso" (1996)
  states:
    data.correlation: 0.5
    methods.least_squares.type: least_squares
    methods.lasso.type: lasso
    methods.lasso.alpha: cv
    methods.lasso.cv: 5
    methods.ridge.type: ridge
    methods.ridge.alpha: cv
    methods.ridge.cv: 5
  tables:
    - title: Tables 3, 6 and 7
      runs: 50  # the text gives both 50 and 200; the smaller allows the paper more error
      by: [data.coefficients]
      columns:
        - &least_squares {label: Least squares, method: least_squares, metric: median_slope_error}
        - {label: Lasso, method: lasso, metric: median_slope_error}
        - &ridge {label: Ridge, method: ridge, metric: median_slope_error}
        - {label: The lasso's zeros, method: lasso, metric: zeros}
      rows:
        - [1, 2.79 (0.12), 2.43 (0.14), 3.21 (0.12), 3.3]
        - [2, 6.50 (0.64), 5.30 (0.45), 2.30 (0.22), 3.0]
        - [3, 2.89 (0.04), 0.89 (0.01), 3.53 (0.05), 3.0]
    - title: Table 8  # its lasso was not tuned by cross-validation
      runs: 50
      by: [data.coefficients]
      columns: [*least_squares, *ridge]
      rows:
        - [4, 137.3 (7.3), 57.4 (1.4)]
runs: 200
data: {correlation: 0.5}
methods:
  least_squares: {type: least_squares, label: Least squares}
  lasso: {type: lasso, alpha: cv, cv: 5, label: Lasso}
  ridge: {type: ridge, cv: 5, label: Ridge}
sweep:
  data.coefficients, data.rows, data.columns, data.noise, data.correlation_pattern, data.variance:
    - [&first [3, 1.5, 0, 0, 2], 20, 8, 3, ar1, 1]
    - [[0.85, 0.85, 0.85, 0.85, 0.85, 0.85, 0.85, 0.85], 20, 8, 3, ar1, 1]
    - [[5], 20, 8, 2, ar1, 1]
    - [[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2], 100, 40, 15, equal, 2]
  methods.lasso.fit_intercept, methods.least_squares.fit_intercept, methods.ridge.fit_intercept:
    [[true, true, true], [false, false, false]]
sweep_options:
  table: [median_slope_error]
  include:
    σ is 2: {searched: true, at: {data.coefficients: *first, data.noise: 2}}
  names: {data.coefficients: example, methods.lasso.fit_intercept: the intercept}
  value_names:
    data.coefficients: ["1", "2", "3", "4"]
    methods.lasso.fit_intercept: [fitted, left out]
