# Every setting that the regression paper leaves open, swept together.
# The values are our choice, by what the authors plausibly did, and were fixed before the sweep was first run.
# The first value of each axis is that of boston_housing.
extends: boston_housing
title: Boston housing, over the paper's readings
about: >-
  The paper does not state how it scales or transforms the data, whether it fits an intercept, where it cuts Cook's
  distance, or how it sets each method. A reading is one choice of all of them. Each model takes its size from the
  published table, except those of the R package, whose default procedure finds its own.
sweep:
  ? methods.lasso.standardize, methods.lad.standardize, methods.adaptive_lad.standardize,
    methods.huber.standardize, methods.lts.standardize, methods.mte.standardize
  : - [true, true, true, true, true, true]              # by standard deviation, as lasso software does by default
    - [robust, robust, robust, robust, robust, robust]  # by the median absolute deviation, as robust software does
    - [false, false, false, false, false, false]        # not at all, as the paper's equations are printed
  ? methods.lasso.fit_intercept, methods.lad.fit_intercept, methods.adaptive_lad.fit_intercept,
    methods.huber.fit_intercept, methods.lts.fit_intercept, methods.mte.fit_intercept
  : - [true, true, true, true, true, true]        # as nearly all regression software does
    - [false, false, false, false, false, false]  # the paper's equations have none, nor by default has its R package
  data.transforms:
    - false  # the columns as MASS has them
    - true   # the squares and logarithms of Harrison and Rubinfeld, which many studies of this table use
  data.log_target:
    - false  # medv as it is
    - true   # its logarithm, as Harrison and Rubinfeld have it
  data.unit_range:
    - false  # the columns in their own units
    - true   # each from 0 to 1, a common step before fitting
  outliers.cutoff:  # three rules of thumb for Cook's distance
    - 4/n
    - 3*mean
    - 4*mean
  methods.huber.adaptive:
    - true   # as eq. 3 is printed
    - false  # the table names only LAD as adaptive
  methods.huber.threshold, methods.huber.scale:
    - [1.345, null]  # as the paper says, with the scale estimated as in eq. 4
    - [0.5, 1]       # a fixed 0.5 in the unit of y, the default of the R package that it cites
  methods.lts.keep:
    - 0.75  # as Alfons, Croux and Gelper do
    - 0.5   # the highest breakdown point, the classical choice for LTS
  methods.lts.reweight:
    - true   # the fit that their software reports
    - false  # the raw fit, as eq. 5 is printed
  methods.mte.adaptive:
    - true   # the R package's default
    - false  # as eq. 8 is printed
  methods.mte.scale:
    - null  # from the LAD fit, so that the unit of y does not matter
    - 1     # as the R package assumes
  methods.mte.tangent:
    - 0.1   # as in the R package's examples
    - 0.01  # the middle of the range that it searches by default
  methods.mte.order:
    - 1  # the R package's default
    - 2  # as in its examples
sweep_options:
  readings: true
  sample: 96
  include:
    Our main settings:
      searched: true  # they fitted the table best of the protocols that were tried
    Our main settings, but LAD as eq. 2 is printed:
      searched: true  # one of 28 readings that were tried on each cell
      at: {methods.lad.standardize: false, methods.lad.fit_intercept: false}
    Huber without adaptive weights, on log medv and columns from 0 to 1:
      searched: true  # likewise
      at: {methods.lasso.standardize: false, methods.huber.adaptive: false, data.log_target: true, data.unit_range: true}
    The defaults of the R package MTE 1.0.0:  # it has no lasso or LTS, and no default penalty for plain LAD
      at:
        methods.lad.standardize: false
        methods.lad.fit_intercept: false
        methods.adaptive_lad: {type: mte_package, loss: lad, label: Adaptive LAD}
        methods.huber: {type: mte_package, loss: huber, label: Huber}
        methods.mte: {type: mte_package, loss: mte, label: MTE}
  names:
    methods.lasso.standardize: the scaling
    methods.lasso.fit_intercept: the intercept
    data.transforms: the form of the columns
    data.log_target: the target
    data.unit_range: the columns' range
    outliers.cutoff: Cook's cut-off
    methods.huber.adaptive: Huber's penalty
    methods.huber.threshold: Huber's threshold
    methods.lts.keep: the share of rows that LTS keeps
    methods.lts.reweight: the LTS fit
    methods.mte.adaptive: MTE's penalty
    methods.mte.scale: MTE's scale
    methods.mte.tangent: MTE's tangent point
    methods.mte.order: MTE's order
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
