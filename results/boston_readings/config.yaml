kind: selection
name: boston_readings
title: Boston housing, over the paper's readings
about: The paper does not state how it scales or transforms the data, whether it fits an intercept, where it cuts
  Cook's distance, or how it sets each method. A reading is one choice of all of them. Each model takes its size
  from the published table, except those of the R package, whose default procedure finds its own.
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
  closest: false
based_on: boston_housing
seed: 1
sweep:
  ? methods.lasso.standardize, methods.lad.standardize, methods.adaptive_lad.standardize, methods.huber.standardize,
    methods.lts.standardize, methods.mte.standardize
  : - [true, true, true, true, true, true]
    - [robust, robust, robust, robust, robust, robust]
    - [false, false, false, false, false, false]
  ? methods.lasso.fit_intercept, methods.lad.fit_intercept, methods.adaptive_lad.fit_intercept, methods.huber.fit_intercept,
    methods.lts.fit_intercept, methods.mte.fit_intercept
  : - [true, true, true, true, true, true]
    - [false, false, false, false, false, false]
  data.transforms: [false, true]
  data.log_target: [false, true]
  data.unit_range: [false, true]
  outliers.cutoff: [4/n, 3*mean, 4*mean]
  methods.huber.adaptive: [true, false]
  methods.huber.threshold, methods.huber.scale:
  - [1.345, null]
  - [0.5, 1]
  methods.lts.keep: [0.75, 0.5]
  methods.lts.reweight: [true, false]
  methods.mte.adaptive: [true, false]
  methods.mte.scale: [null, 1]
  methods.mte.tangent: [0.1, 0.01]
  methods.mte.order: [1, 2]
sweep_options:
  sample: 96
  include:
    Our main settings:
      at: {}
      searched: true
    Our main settings, but LAD as eq. 2 is printed:
      at: {methods.lad.standardize: false, methods.lad.fit_intercept: false}
      searched: true
    Huber without adaptive weights, on log medv and columns from 0 to 1:
      at: {methods.lasso.standardize: false, methods.huber.adaptive: false, data.log_target: true, data.unit_range: true}
      searched: true
    The defaults of the R package MTE 1.0.0:
      at:
        methods.lad.standardize: false
        methods.lad.fit_intercept: false
        methods.adaptive_lad: {type: mte_package, loss: lad, label: Adaptive LAD}
        methods.huber: {type: mte_package, loss: huber, label: Huber}
        methods.mte: {type: mte_package, loss: mte, label: MTE}
      searched: false
  curves: true
  table: []
  readings: true
  names: {methods.lasso.standardize: the scaling, methods.lasso.fit_intercept: the intercept, data.transforms: the
      form of the columns, data.log_target: the target, data.unit_range: the columns' range, outliers.cutoff: Cook's
      cut-off, methods.huber.adaptive: Huber's penalty, methods.huber.threshold: Huber's threshold, methods.lts.keep: the
      share of rows that LTS keeps, methods.lts.reweight: the LTS fit, methods.mte.adaptive: MTE's penalty, methods.mte.scale: MTE's
      scale, methods.mte.tangent: MTE's tangent point, methods.mte.order: MTE's order}
  value_names:
    methods.lasso.standardize: [by standard deviation, by MAD, left out]
    methods.lasso.fit_intercept: [fitted, left out]
    data.transforms: [plain, transformed]
    data.log_target: [medv, log medv]
    data.unit_range: [their own, 0 to 1]
    methods.huber.adaptive: [adaptive, plain]
    methods.huber.threshold: [1.345 scales, a fixed 0.5]
    methods.lts.reweight: [reweighted, raw]
    methods.mte.adaptive: [adaptive, plain]
    methods.mte.scale: [estimated, fixed at 1]
data: {type: boston, transforms: false, log_target: false, unit_range: false}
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
paths: true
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
