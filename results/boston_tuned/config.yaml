kind: selection
name: boston_tuned
title: Boston housing, self-tuned and held out
about: Scaling, outlier removal and tuning by BIC happen inside each training fold. Every method is scored on the
  same untouched rows, outliers included.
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
based_on: null
seed: 1
sweep: {}
data: {type: boston}
methods:
  lasso: {type: lasso, alpha: bic, adaptive: false, standardize: true, fit_intercept: true, random_state: 0}
  lad: {type: lad, alpha: bic, adaptive: false, standardize: true, fit_intercept: true, random_state: 0}
  adaptive_lad: {type: lad, alpha: bic, adaptive: true, standardize: true, fit_intercept: true, random_state: 0}
  huber: {type: huber, alpha: bic, adaptive: true, standardize: true, fit_intercept: true, random_state: 0, threshold: 1.345}
  lts: {type: sparse_lts, alpha: bic, adaptive: false, standardize: robust, fit_intercept: true, random_state: 0,
    keep: 0.75, reweight: true, starts: 500, screen: true}
  mte: {type: mte, alpha: bic, adaptive: true, standardize: true, fit_intercept: true, random_state: 0, tangent: 0.1,
    order: 1}
outliers: {rule: cook, cutoff: 4/n}
rows: [all, clean]
published: {}
published_sizes: false
folds: 5
repeats: 5
subsamples: 50
paths: false
correlated: 0.7
claims:
- type: below
  says: On held-out rows, every robust method has a lower median squared error than the lasso.
  method: [lad, adaptive_lad, huber, lts, mte]
  rows: all
  metric: held_out_median_squared_error
  than: [lasso]
- type: below
  says: On held-out rows, MTE and Huber have the lowest errors when there are outliers.
  method: [mte, huber]
  rows: all
  metric: held_out_median_squared_error
  than: [lasso, lad, adaptive_lad, lts]
- type: not_both_selected
  says: Self-tuned, the robust methods never keep both variables of a multicollinear pair.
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
