kind: selection
name: table
title: What predicts y in table.csv
about: ''
paper: null
based_on: null
seed: 1
sweep: {}
data:
  type: file
  path: ../../table.csv
  target: y
  exclude: []
  categorical: []
methods:
  lasso: {type: lasso, alpha: bic, adaptive: false, standardize: true, fit_intercept: true, random_state: 0}
  lts: {type: sparse_lts, alpha: bic, adaptive: false, standardize: robust, fit_intercept: true, random_state: 0,
    keep: 0.75, reweight: true, starts: 500, screen: true}
outliers: {rule: lts, cutoff: null}
rows: [all]
published: {}
published_sizes: false
folds: 5
repeats: 1
subsamples: 4
paths: true
correlated: 0.7
claims: []
