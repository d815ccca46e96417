kind: selection
name: boston_closest
title: Boston housing, the closest reading
about: A search among the readings found this one closest to the paper. It has our settings, but fits LAD as the
  paper's eq. 2 is printed, with no intercept and no scaling.
paper:
  title: Muthukrishnan and Mahalakshmi, "L1 penalized regression procedures for feature selection" (2018)
  states:
    data.type: boston
    rows: [all, clean]
    outliers.rule: cook
    methods.lasso.type: lasso
    methods.lad.type: lad
    methods.adaptive_lad.type: lad
    methods.adaptive_lad.adaptive: true
    methods.huber.type: huber
    methods.huber.adaptive: true
    methods.huber.threshold: 1.345
    methods.lts.type: sparse_lts
    methods.mte.type: mte
  figures: {}
  tables: []
  closest: true
based_on: boston_housing
seed: 1
sweep: {}
sweep_options:
  sample: null
  include: {}
  curves: true
  table: []
  readings: false
  names: {}
  value_names: {}
data: {type: boston, transforms: false, log_target: false, unit_range: false}
methods:
  lasso: {type: lasso, label: Lasso, alpha: ebic, adaptive: false, adaptive_power: 1.0, relax: auto, cv: 10, standardize: true,
    fit_intercept: true, random_state: 0}
  lad: {type: lad, label: LAD, alpha: ebic, adaptive: false, adaptive_power: 1.0, relax: auto, cv: 10, standardize: false,
    fit_intercept: false, random_state: 0}
  adaptive_lad: {type: lad, label: Adaptive LAD, alpha: ebic, adaptive: true, adaptive_power: 1.0, relax: auto,
    cv: 10, standardize: true, fit_intercept: true, random_state: 0}
  huber: {type: huber, label: Huber, alpha: ebic, adaptive: true, adaptive_power: 1.0, relax: auto, cv: 10, standardize: true,
    fit_intercept: true, random_state: 0, threshold: 1.345}
  lts: {type: sparse_lts, label: Sparse LTS, alpha: ebic, adaptive: false, adaptive_power: 1.0, relax: auto, cv: 10,
    standardize: true, fit_intercept: true, random_state: 0, keep: 0.75, reweight: true, starts: 500, screen: true}
  mte: {type: mte, label: MTE, alpha: ebic, adaptive: true, adaptive_power: 1.0, relax: auto, cv: 10, standardize: true,
    fit_intercept: true, random_state: 0, tangent: 0.1, order: 1}
keep: []
log: false
dependence: auto
conclusion: null
outliers: {rule: cook, cutoff: 4/n}
rows: [all, clean]
published:
  lasso:
    all:
      selected: [crim, zn, chas, nox, rm, dis, rad, tax, ptratio, black, lstat]
      error: 5.81
    clean:
      selected: [crim, rm, tax, ptratio, black, lstat]
      error: 4.69
  lad:
    all:
      selected: [crim, zn, rm, dis, tax, ptratio, black, lstat]
      error: 5.12
    clean:
      selected: [crim, zn, rm, tax, black, lstat]
      error: 3.71
  adaptive_lad:
    all:
      selected: [rm, dis, tax, ptratio, black, lstat]
      error: 4.63
    clean:
      selected: [rm, dis, tax, ptratio, black, lstat]
      error: 3.9
  huber:
    all:
      selected: [zn, nox, rm, age, tax, black, lstat]
      error: 4.62
    clean:
      selected: [chas, rm, tax, ptratio, black, lstat]
      error: 3.65
  lts:
    all:
      selected: [crim, rm, tax, ptratio, black, lstat]
      error: 5.55
    clean:
      selected: [crim, rm, tax, ptratio, black, lstat]
      error: 3.92
  mte:
    all:
      selected: [crim, zn, nox, rm, dis, ptratio, lstat]
      error: 4.55
    clean:
      selected: [crim, rm, dis, rad, ptratio, lstat]
      error: 3.64
published_sizes: true
folds: 5
repeats: 0
subsamples: 0
all_shares: false
paths: false
correlated: 0.7
claims:
- type: set_equals
  says: The lasso selects the published set with outliers.
  headline: false
  ours: false
  method: [lasso]
  rows: all
  printed: true
- type: set_equals
  says: The lasso selects the published set without outliers.
  headline: false
  ours: false
  method: [lasso]
  rows: clean
  printed: true
- type: set_equals
  says: LAD selects the published set with outliers.
  headline: false
  ours: false
  method: [lad]
  rows: all
  printed: true
- type: set_equals
  says: LAD selects the published set without outliers.
  headline: false
  ours: false
  method: [lad]
  rows: clean
  printed: true
- type: set_equals
  says: Adaptive LAD selects the published set with outliers.
  headline: false
  ours: false
  method: [adaptive_lad]
  rows: all
  printed: true
- type: set_equals
  says: Adaptive LAD selects the published set without outliers.
  headline: false
  ours: false
  method: [adaptive_lad]
  rows: clean
  printed: true
- type: set_equals
  says: Huber selects the published set with outliers.
  headline: false
  ours: false
  method: [huber]
  rows: all
  printed: true
- type: set_equals
  says: Huber selects the published set without outliers.
  headline: false
  ours: false
  method: [huber]
  rows: clean
  printed: true
- type: set_equals
  says: Sparse LTS selects the published set with outliers.
  headline: false
  ours: false
  method: [lts]
  rows: all
  printed: true
- type: set_equals
  says: Sparse LTS selects the published set without outliers.
  headline: false
  ours: false
  method: [lts]
  rows: clean
  printed: true
- type: set_equals
  says: MTE selects the published set with outliers.
  headline: false
  ours: false
  method: [mte]
  rows: all
  printed: true
- type: set_equals
  says: MTE selects the published set without outliers.
  headline: false
  ours: false
  method: [mte]
  rows: clean
  printed: true
- type: near
  says: The lasso has an error of 5.81 with outliers.
  headline: false
  ours: false
  method: [lasso]
  rows: all
  metric: median_squared_error
  tolerance: 0.29
  value: 5.81
  printed: true
- type: near
  says: The lasso has an error of 4.69 without outliers.
  headline: false
  ours: false
  method: [lasso]
  rows: clean
  metric: median_squared_error
  tolerance: 0.23
  value: 4.69
  printed: true
- type: near
  says: LAD has an error of 5.12 with outliers.
  headline: false
  ours: false
  method: [lad]
  rows: all
  metric: median_squared_error
  tolerance: 0.26
  value: 5.12
  printed: true
- type: near
  says: LAD has an error of 3.71 without outliers.
  headline: false
  ours: false
  method: [lad]
  rows: clean
  metric: median_squared_error
  tolerance: 0.19
  value: 3.71
  printed: true
- type: near
  says: Adaptive LAD has an error of 4.63 with outliers.
  headline: false
  ours: false
  method: [adaptive_lad]
  rows: all
  metric: median_squared_error
  tolerance: 0.23
  value: 4.63
  printed: true
- type: near
  says: Adaptive LAD has an error of 3.90 without outliers.
  headline: false
  ours: false
  method: [adaptive_lad]
  rows: clean
  metric: median_squared_error
  tolerance: 0.2
  value: 3.9
  printed: true
- type: near
  says: Huber has an error of 4.62 with outliers.
  headline: false
  ours: false
  method: [huber]
  rows: all
  metric: median_squared_error
  tolerance: 0.23
  value: 4.62
  printed: true
- type: near
  says: Huber has an error of 3.65 without outliers.
  headline: false
  ours: false
  method: [huber]
  rows: clean
  metric: median_squared_error
  tolerance: 0.18
  value: 3.65
  printed: true
- type: near
  says: Sparse LTS has an error of 5.55 with outliers.
  headline: false
  ours: false
  method: [lts]
  rows: all
  metric: median_squared_error
  tolerance: 0.28
  value: 5.55
  printed: true
- type: near
  says: Sparse LTS has an error of 3.92 without outliers.
  headline: false
  ours: false
  method: [lts]
  rows: clean
  metric: median_squared_error
  tolerance: 0.2
  value: 3.92
  printed: true
- type: near
  says: MTE has an error of 4.55 with outliers.
  headline: false
  ours: false
  method: [mte]
  rows: all
  metric: median_squared_error
  tolerance: 0.23
  value: 4.55
  printed: true
- type: near
  says: MTE has an error of 3.64 without outliers.
  headline: false
  ours: false
  method: [mte]
  rows: clean
  metric: median_squared_error
  tolerance: 0.18
  value: 3.64
  printed: true
- type: set_equals
  says: Adaptive LAD and LTS both select crim, rm, tax, ptratio, black and lstat, with and without outliers.
  headline: false
  ours: false
  method: [adaptive_lad, lts]
  rows: both
  variables: [crim, rm, tax, ptratio, black, lstat]
  printed: false
- type: selected
  says: Every method selects rm and lstat, with and without outliers.
  headline: true
  ours: false
  method: [lasso, lad, adaptive_lad, huber, lts, mte]
  rows: both
  variable: [rm, lstat]
  share: 1.0
- type: selected
  says: Almost all methods select tax, ptratio and black.
  headline: false
  ours: false
  method: [lasso, lad, adaptive_lad, huber, lts, mte]
  rows: both
  variable: [tax, ptratio, black]
  share: 0.75
- type: correlated
  says: Seven named pairs of variables are multicollinear.
  headline: false
  ours: false
  pairs:
  - [indus, nox]
  - [indus, dis]
  - [indus, tax]
  - [nox, age]
  - [nox, dis]
  - [age, dis]
  - [tax, rad]
  at_least: 0.7
- type: not_both_selected
  says: The robust methods never keep both variables of such a pair.
  headline: false
  ours: false
  method: [lad, adaptive_lad, huber, lts, mte]
  rows: both
  pairs:
  - [indus, nox]
  - [indus, dis]
  - [indus, tax]
  - [nox, age]
  - [nox, dis]
  - [age, dis]
  - [tax, rad]
- type: below
  says: Every robust method has a lower median squared error than the lasso.
  headline: true
  ours: false
  method: [lad, adaptive_lad, huber, lts, mte]
  rows: both
  metric: median_squared_error
  than: [lasso]
- type: below
  says: MTE and Huber have the lowest errors when there are outliers.
  headline: true
  ours: false
  method: [mte, huber]
  rows: all
  metric: median_squared_error
  than: [lasso, lad, adaptive_lad, lts]
