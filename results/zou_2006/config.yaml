kind: regression_ensemble
name: zou_2006
title: The adaptive lasso against the lasso
about: Eight columns are correlated. Three have large effects in model 1, and all have small ones in model 2. A
  cell is the median model error over σ². The paper does not say whether it fits an intercept. Its model has none,
  so our main reading leaves it out, and the other fits one.
paper:
  title: Zou, "The adaptive lasso and its oracle properties" (2006)
  states:
    runs: 100
    data.columns: 8
    data.correlation: 0.5
    data.correlation_pattern: ar1
    methods.lasso.type: lasso
    methods.lasso.alpha: cv
    methods.lasso.cv: 5
    methods.adaptive.type: lasso
    methods.adaptive.alpha: cv
    methods.adaptive.cv: 5
    methods.adaptive.adaptive: true
    methods.adaptive.adaptive_power: [0.5, 1, 2]
  figures: {}
  tables:
  - title: Table 2
    runs: 100
    by: [data.coefficients, data.noise]
    columns:
    - {label: Lasso, metric: median_relative_model_error, method: lasso, rows: all}
    - {label: Adaptive lasso, metric: median_relative_model_error, method: adaptive, rows: all}
    rows:
    - [1 with n = 20, 1, .414 (.046), .261 (.023)]
    - [1 with n = 20, 3, .395 (.039), .369 (.029)]
    - [1 with n = 20, 6, .275 (.026), .336 (.031)]
    - [1 with n = 60, 1, .103 (.008), .073 (.004)]
    - [1 with n = 60, 3, .102 (.008), .094 (.012)]
    - [1 with n = 60, 6, .107 (.012), .117 (.008)]
    - [2 with n = 40, 1, .205 (.015), .203 (.015)]
    - [2 with n = 40, 3, .214 (.014), .237 (.016)]
    - [2 with n = 40, 6, .161 (.009), .190 (.008)]
    - [2 with n = 80, 1, .094 (.008), .093 (.007)]
    - [2 with n = 80, 3, .096 (.008), .094 (.007)]
    - [2 with n = 80, 6, .091 (.008), .104 (.009)]
  closest: false
based_on: null
seed: 1
sweep:
  data.coefficients, data.rows:
  - - [3, 1.5, 0, 0, 2]
    - 20
  - - [3, 1.5, 0, 0, 2]
    - 60
  - - [0.85, 0.85, 0.85, 0.85, 0.85, 0.85, 0.85, 0.85]
    - 40
  - - [0.85, 0.85, 0.85, 0.85, 0.85, 0.85, 0.85, 0.85]
    - 80
  data.noise: [1, 3, 6]
  methods.lasso.fit_intercept, methods.adaptive.fit_intercept:
  - [false, false]
  - [true, true]
sweep_options:
  sample: null
  include: {}
  curves: true
  table: [median_relative_model_error]
  readings: false
  names: {data.coefficients: model, data.noise: σ, methods.lasso.fit_intercept: the intercept}
  value_names:
    data.coefficients: [1 with n = 20, 1 with n = 60, 2 with n = 40, 2 with n = 80]
    methods.lasso.fit_intercept: [left out, fitted]
runs: 100
data:
  rows: 100
  columns: 8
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
  lasso: {type: lasso, label: Lasso, alpha: cv, adaptive: false, adaptive_power: 1.0, relax: auto, cv: 5, standardize: true,
    fit_intercept: false, random_state: 0}
  adaptive:
    type: lasso
    label: Adaptive lasso
    alpha: cv
    adaptive: true
    adaptive_power: [0.5, 1.0, 2.0]
    relax: auto
    cv: 5
    standardize: true
    fit_intercept: false
    random_state: 0
claims: []
