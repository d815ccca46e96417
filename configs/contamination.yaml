# Where each of the regression paper's six methods breaks down. The paper has no simulation: every setting is our choice.
kind: regression_ensemble
title: Robust regression, by share of outliers
about: >-
  Three of twenty correlated columns matter. An outlier's response is shifted by 20; with leverage 5 its predictors
  are scattered too, by five standard deviations. Errors are measured on fresh rows without outliers.
paper:
  title: Muthukrishnan and Mahalakshmi, "L1 penalized regression procedures for feature selection" (2018)
seed: 1
runs: 30
data:
  rows: 100
  columns: 20
  coefficients: [3, 1.5, 0, 0, 2]
  correlation: 0.5
  noise: 1
  shift: 20
methods:  # each tunes itself by extended BIC
  lasso: {type: lasso, label: Lasso}
  lad: {type: lad, label: LAD}
  adaptive_lad: {type: lad, adaptive: true, label: Adaptive LAD}
  huber: {type: huber, adaptive: true, label: Huber}
  lts: {type: sparse_lts, label: Sparse LTS}
  mte: {type: mte, adaptive: true, label: MTE}
sweep:
  data.leverage: [0, 5]
  data.outlier_share: [0, 0.05, 0.1, 0.2, 0.3, 0.4]

# The paper's conclusion, on its own measure.
claims:
  - says: Every robust method has a lower median squared error than the lasso.
    type: below
    metric: median_squared_error
    method: [lad, adaptive_lad, huber, lts, mte]
    than: lasso
  - says: MTE and Huber have the lowest errors.
    type: below
    metric: median_squared_error
    method: [mte, huber]
    than: [lasso, lad, adaptive_lad, lts]
  - says: The robust methods find the true variables despite outliers and correlated columns.
    type: near
    metric: true_selected
    method: [lad, adaptive_lad, huber, lts, mte]
    value: 3
    tolerance: 0.3
