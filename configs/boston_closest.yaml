# The best of boston_readings. It was chosen for its match, so its decoys flatter it.
extends: boston_housing
title: Boston housing, the closest reading
about: >-
  A search among the readings found this one closest to the paper. It has our settings, but fits LAD as the paper's
  eq. 2 is printed, with no intercept and no scaling.
paper: {closest: true}
methods:
  lad: {standardize: false, fit_intercept: false}
paths: false  # boston_housing draws them
