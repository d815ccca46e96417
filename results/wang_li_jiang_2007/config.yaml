kind: regression_ensemble
name: wang_li_jiang_2007
title: The LAD-lasso under heavy tails
about: Four of eight independent columns matter. The LAD-lasso penalises each coefficient by ln n over its size
  in the plain LAD fit. The shares count the runs by the set that they select, and MAPE is the mean absolute error
  on fresh rows.
paper:
  title: Wang, Li and Jiang, "Robust regression shrinkage and consistent variable selection through the LAD-lasso"
    (2007)
  states:
    runs: 1000
    data.columns: 8
    data.coefficients: [0.5, 1, 1.5, 2]
    data.correlation: 0
    methods.lad_lasso.type: lad
    methods.lad_lasso.adaptive: true
    methods.lad_lasso.fit_intercept: false
    methods.oracle.type: oracle
    methods.oracle.estimator.type: lad
    methods.oracle.estimator.alpha: 0
    methods.oracle.fit_intercept: false
  figures: {}
  tables:
  - title: Tables 1 to 3
    runs: 1000
    by: [data.distribution, data.noise, data.rows]
    columns:
    - {label: Under-fitted, metric: under_fit, method: lad_lasso, rows: all}
    - {label: Correct, metric: correct_fit, method: lad_lasso, rows: all}
    - {label: Over-fitted, metric: over_fit, method: lad_lasso, rows: all}
    - {label: Wrong zeros, metric: wrong_zeros, method: lad_lasso, rows: all}
    - {label: Right zeros, metric: right_zeros, method: lad_lasso, rows: all}
    - {label: MAPE, metric: mean_absolute_error, method: lad_lasso, rows: all}
    - {label: The oracle's MAPE, metric: mean_absolute_error, method: oracle, rows: all}
    rows:
    - [Laplace, 1.0, 50, 0.184, 0.633, 0.183, 0.185, 3.73, 1.099, 1.059]
    - [Laplace, 1.0, 100, 0.035, 0.798, 0.167, 0.035, 3.815, 1.04, 1.027]
    - [Laplace, 1.0, 200, 0, 0.927, 0.073, 0, 3.922, 1.016, 1.012]
    - [Laplace, 0.5, 50, 0.017, 0.947, 0.036, 0.017, 3.961, 0.549, 0.528]
    - [Laplace, 0.5, 100, 0, 0.987, 0.013, 0, 3.987, 0.52, 0.513]
    - [Laplace, 0.5, 200, 0, 0.992, 0.008, 0, 3.992, 0.507, 0.507]
    - [t(5), 1.0, 50, 0.225, 0.566, 0.209, 0.228, 3.687, 1.048, 1.007]
    - [t(5), 1.0, 100, 0.042, 0.787, 0.171, 0.042, 3.803, 0.991, 0.976]
    - [t(5), 1.0, 200, 0, 0.861, 0.139, 0, 3.856, 0.969, 0.963]
    - [t(5), 0.5, 50, 0.012, 0.963, 0.025, 0.012, 3.975, 0.524, 0.501]
    - [t(5), 0.5, 100, 0, 0.982, 0.018, 0, 3.982, 0.495, 0.489]
    - [t(5), 0.5, 200, 0, 0.987, 0.013, 0, 3.987, 0.482, 0.482]
    - [t(3), 1.0, 50, 0.248, 0.536, 0.216, 0.255, 3.671, 1.212, 1.164]
    - [t(3), 1.0, 100, 0.046, 0.748, 0.206, 0.046, 3.761, 1.148, 1.133]
    - [t(3), 1.0, 200, 0.002, 0.856, 0.142, 0.002, 3.85, 1.123, 1.114]
    - [t(3), 0.5, 50, 0.03, 0.92, 0.05, 0.03, 3.946, 0.607, 0.582]
    - [t(3), 0.5, 100, 0, 0.978, 0.022, 0, 3.977, 0.572, 0.566]
    - [t(3), 0.5, 200, 0, 0.984, 0.016, 0, 3.984, 0.56, 0.559]
  closest: false
based_on: null
seed: 1
sweep:
  data.distribution:
  - {name: laplace}
  - {name: t, df: 5}
  - {name: t, df: 3}
  data.noise: [1, 0.5]
  data.rows, methods.lad_lasso.alpha:
  - [50, 0.0782405]
  - [100, 0.0460517]
  - [200, 0.0264916]
sweep_options:
  sample: null
  include: {}
  curves: true
  table: [correct_fit, mean_absolute_error]
  readings: false
  names: {data.distribution: errors, data.noise: σ, data.rows: n}
  value_names:
    data.distribution: [Laplace, t(5), t(3)]
    data.rows:
    - '50'
    - '100'
    - '200'
runs: 1000
data:
  rows: 100
  columns: 8
  coefficients: [0.5, 1.0, 1.5, 2.0]
  correlation: 0.0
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
  lad_lasso: {type: lad, label: LAD-lasso, alpha: ebic, adaptive: true, adaptive_power: 1.0, relax: auto, cv: 10,
    standardize: true, fit_intercept: false, random_state: 0}
  oracle:
    type: oracle
    label: Oracle LAD
    fit_intercept: false
    estimator: {type: lad, alpha: 0}
claims: []
