# What the regression paper does not ask: how the methods predict rows that they never saw, when each tunes itself.
kind: selection
title: Boston housing, self-tuned and held out
about: >-
  Scaling, outlier removal and tuning by extended BIC happen inside each training fold. Every method is scored on the
  same untouched rows. Neighbouring rows are neighbouring tracts, so each fold is a stretch of the table.
paper:
  title: Muthukrishnan and Mahalakshmi, "L1 penalized regression procedures for feature selection" (2018)
  states:  # the report marks every other setting as our choice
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

seed: 1                # our choice
data: {type: boston}   # the paper's
rows: [all, clean]     # the paper's: trained with and without outliers
outliers:
  rule: cook           # the paper's
  cutoff: 4/n          # our choice
methods:               # the paper's six; their default scaling and tuning are our choice
  lasso: {type: lasso, label: Lasso}
  lad: {type: lad, label: LAD}
  adaptive_lad: {type: lad, adaptive: true, label: Adaptive LAD}
  huber: {type: huber, adaptive: true, label: Huber}
  lts: {type: sparse_lts, label: Sparse LTS}
  mte: {type: mte, adaptive: true, label: MTE}
folds: 5               # our choice
repeats: 5             # our choice
subsamples: 50         # our choice
all_shares: true       # our choice: every method is refitted on the halves
paths: false           # our choice: boston_housing draws them

# The paper's conclusions; judging them on held-out rows is our choice.
claims:
  - says: On held-out rows, every robust method has a lower median squared error than the lasso.
    type: below
    metric: held_out_median_squared_error
    method: [lad, adaptive_lad, huber, lts, mte]
    than: lasso
  - says: On held-out rows, MTE and Huber have the lowest errors when there are outliers.
    type: below
    metric: held_out_median_squared_error
    method: [mte, huber]
    than: [lasso, lad, adaptive_lad, lts]
  - says: Self-tuned, the robust methods never keep both variables of a multicollinear pair.
    type: not_both_selected
    method: [lad, adaptive_lad, huber, lts, mte]
    pairs: [[indus, nox], [indus, dis], [indus, tax], [nox, age], [nox, dis], [age, dis], [tax, rad]]
