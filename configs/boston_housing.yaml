# Table 1 of the regression paper.
kind: selection
title: Boston housing
about: >-
  The paper gives no penalty, so each model takes its size from the published table, and only the sets and errors are
  tested. The column black builds in an assumption about race and prices; it is kept only to reproduce the paper.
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

data: {type: boston}    # the paper's
rows: [all, clean]      # the paper's: with and without outliers
outliers:
  rule: cook            # the paper's
  cutoff: 4/n           # our choice
methods:                # the paper's six; standardising every one of them is our choice
  lasso: {type: lasso, label: Lasso}
  lad: {type: lad, label: LAD}
  adaptive_lad: {type: lad, adaptive: true, label: Adaptive LAD}
  huber: {type: huber, adaptive: true, label: Huber}
  lts: {type: sparse_lts, standardize: true, label: Sparse LTS}
  mte: {type: mte, adaptive: true, label: MTE}  # adaptive weights are our choice, after the R package that the paper cites
published_sizes: true   # our choice: no one tuning rule gives the printed sizes
repeats: 0              # our choice: boston_tuned has the held-out error
subsamples: 0           # our choice

# The paper's Table 1. Its "MSE" is the median squared error.
published:
  lasso:
    all: {selected: [crim, zn, chas, nox, rm, dis, rad, tax, ptratio, black, lstat], error: 5.81}
    clean: {selected: [crim, rm, tax, ptratio, black, lstat], error: 4.69}
  lad:
    all: {selected: [crim, zn, rm, dis, tax, ptratio, black, lstat], error: 5.12}
    clean: {selected: [crim, zn, rm, tax, black, lstat], error: 3.71}
  adaptive_lad:
    all: {selected: [rm, dis, tax, ptratio, black, lstat], error: 4.63}
    clean: {selected: [rm, dis, tax, ptratio, black, lstat], error: 3.90}
  huber:
    all: {selected: [zn, nox, rm, age, tax, black, lstat], error: 4.62}
    clean: {selected: [chas, rm, tax, ptratio, black, lstat], error: 3.65}
  lts:
    all: {selected: [crim, rm, tax, ptratio, black, lstat], error: 5.55}
    clean: {selected: [crim, rm, tax, ptratio, black, lstat], error: 3.92}
  mte:
    all: {selected: [crim, zn, nox, rm, dis, ptratio, lstat], error: 4.55}
    clean: {selected: [crim, rm, dis, rad, ptratio, lstat], error: 3.64}

# The values are the paper's. Our choices: an error within 5 % is near, "almost all" is three quarters, and
# "multicollinear" is |r| of 0.7 or more.
claims:
  - {says: The lasso selects the published set with outliers.,
     type: set_equals, method: lasso, rows: all, printed: true}
  - {says: The lasso selects the published set without outliers.,
     type: set_equals, method: lasso, rows: clean, printed: true}
  - {says: LAD selects the published set with outliers.,
     type: set_equals, method: lad, rows: all, printed: true}
  - {says: LAD selects the published set without outliers.,
     type: set_equals, method: lad, rows: clean, printed: true}
  - {says: Adaptive LAD selects the published set with outliers.,
     type: set_equals, method: adaptive_lad, rows: all, printed: true}
  - {says: Adaptive LAD selects the published set without outliers.,
     type: set_equals, method: adaptive_lad, rows: clean, printed: true}
  - {says: Huber selects the published set with outliers.,
     type: set_equals, method: huber, rows: all, printed: true}
  - {says: Huber selects the published set without outliers.,
     type: set_equals, method: huber, rows: clean, printed: true}
  - {says: Sparse LTS selects the published set with outliers.,
     type: set_equals, method: lts, rows: all, printed: true}
  - {says: Sparse LTS selects the published set without outliers.,
     type: set_equals, method: lts, rows: clean, printed: true}
  - {says: MTE selects the published set with outliers.,
     type: set_equals, method: mte, rows: all, printed: true}
  - {says: MTE selects the published set without outliers.,
     type: set_equals, method: mte, rows: clean, printed: true}
  - {says: The lasso has an error of 5.81 with outliers.,
     type: near, metric: median_squared_error, method: lasso, rows: all, value: 5.81, tolerance: 0.29, printed: true}
  - {says: The lasso has an error of 4.69 without outliers.,
     type: near, metric: median_squared_error, method: lasso, rows: clean, value: 4.69, tolerance: 0.23, printed: true}
  - {says: LAD has an error of 5.12 with outliers.,
     type: near, metric: median_squared_error, method: lad, rows: all, value: 5.12, tolerance: 0.26, printed: true}
  - {says: LAD has an error of 3.71 without outliers.,
     type: near, metric: median_squared_error, method: lad, rows: clean, value: 3.71, tolerance: 0.19, printed: true}
  - {says: Adaptive LAD has an error of 4.63 with outliers.,
     type: near, metric: median_squared_error, method: adaptive_lad, rows: all, value: 4.63, tolerance: 0.23, printed: true}
  - {says: Adaptive LAD has an error of 3.90 without outliers.,
     type: near, metric: median_squared_error, method: adaptive_lad, rows: clean, value: 3.90, tolerance: 0.20, printed: true}
  - {says: Huber has an error of 4.62 with outliers.,
     type: near, metric: median_squared_error, method: huber, rows: all, value: 4.62, tolerance: 0.23, printed: true}
  - {says: Huber has an error of 3.65 without outliers.,
     type: near, metric: median_squared_error, method: huber, rows: clean, value: 3.65, tolerance: 0.18, printed: true}
  - {says: Sparse LTS has an error of 5.55 with outliers.,
     type: near, metric: median_squared_error, method: lts, rows: all, value: 5.55, tolerance: 0.28, printed: true}
  - {says: Sparse LTS has an error of 3.92 without outliers.,
     type: near, metric: median_squared_error, method: lts, rows: clean, value: 3.92, tolerance: 0.20, printed: true}
  - {says: MTE has an error of 4.55 with outliers.,
     type: near, metric: median_squared_error, method: mte, rows: all, value: 4.55, tolerance: 0.23, printed: true}
  - {says: MTE has an error of 3.64 without outliers.,
     type: near, metric: median_squared_error, method: mte, rows: clean, value: 3.64, tolerance: 0.18, printed: true}
  - says: Adaptive LAD and LTS both select crim, rm, tax, ptratio, black and lstat, with and without outliers.
    type: set_equals
    method: [adaptive_lad, lts]
    rows: both
    variables: [crim, rm, tax, ptratio, black, lstat]
  - says: Every method selects rm and lstat, with and without outliers.
    headline: true
    type: selected
    method: &every [lasso, lad, adaptive_lad, huber, lts, mte]
    rows: both
    variable: [rm, lstat]
  - says: Almost all methods select tax, ptratio and black.
    type: selected
    method: *every
    rows: both
    variable: [tax, ptratio, black]
    share: 0.75
  - says: Seven named pairs of variables are multicollinear.
    type: correlated
    pairs: &pairs [[indus, nox], [indus, dis], [indus, tax], [nox, age], [nox, dis], [age, dis], [tax, rad]]
    at_least: 0.7
  - says: The robust methods never keep both variables of such a pair.
    type: not_both_selected
    method: &robust [lad, adaptive_lad, huber, lts, mte]
    rows: both
    pairs: *pairs
  - says: Every robust method has a lower median squared error than the lasso.
    headline: true
    type: below
    metric: median_squared_error
    method: *robust
    than: lasso
    rows: both
  - says: MTE and Huber have the lowest errors when there are outliers.
    headline: true
    type: below
    metric: median_squared_error
    method: [mte, huber]
    than: [lasso, lad, adaptive_lad, lts]
