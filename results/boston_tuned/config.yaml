kind: selection
name: boston_tuned
title: Boston housing, self-tuned and held out
about: Scaling, outlier removal and tuning by extended BIC happen inside each training fold. Every method is scored
  on the same untouched rows. Neighbouring rows are neighbouring tracts, so each fold is a stretch of the table.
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
based_on: null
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
keep: []
log: false
dependence: auto
conclusion: null
outliers: {rule: cook, cutoff: 4/n}
rows: [all, clean]
published: {}
published_sizes: false
folds: 5
repeats: 5
subsamples: 50
all_shares: true
paths: false
correlated: 0.7
claims:
- type: below
  says: On held-out rows, every robust method has a lower median squared error than the lasso.
  headline: false
  ours: false
  method: [lad, adaptive_lad, huber, lts, mte]
  rows: all
  metric: held_out_median_squared_error
  than: [lasso]
- type: below
  says: On held-out rows, MTE and Huber have the lowest errors when there are outliers.
  headline: false
  ours: false
  method: [mte, huber]
  rows: all
  metric: held_out_median_squared_error
  than: [lasso, lad, adaptive_lad, lts]
- type: not_both_selected
  says: Self-tuned, the robust methods never keep both variables of a multicollinear pair.
  headline: false
  ours: false
  method: [lad, adaptive_lad, huber, lts, mte]
  rows: all
  pairs:
  - [indus, nox]
  - [indus, dis]
  - [indus, tax]
  - [nox, age]
  - [nox, dis]
  - [age, dis]
  - [tax, rad]
