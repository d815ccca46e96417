kind: selection
name: table-subsamples=4-paths=false
title: What predicts y in table.csv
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
data:
  type: file
  path: ../table.csv
  target: y
  exclude: []
  categorical: []
  missing: []
methods:
  lasso: {type: lasso, label: Lasso, alpha: ebic, adaptive: false, relax: false, cv: 10, standardize: true, fit_intercept: true,
    random_state: 0}
  huber: {type: huber, label: Huber, alpha: ebic, adaptive: true, relax: false, cv: 10, standardize: true, fit_intercept: true,
    random_state: 0, threshold: 1.345}
keep: []
log: false
dependence: auto
conclusion: null
outliers: {rule: lts, cutoff: null}
rows: [all]
published: {}
published_sizes: false
folds: 5
repeats: 1
subsamples: 4
all_shares: false
paths: false
correlated: 0.7
claims: []
