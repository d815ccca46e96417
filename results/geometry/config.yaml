kind: geometry
name: geometry
title: Why the LASSO gives zeros
about: Error contours meet the round set of ridge regression anywhere, and the LASSO's diamond often at a corner.
paper:
  title: de Campos and Apolinário, "Shrinkage methods applied to adaptive filters"
  states: {ridge_bound: 16, lasso_bound: 4}
  figures: {ridge: Fig. 1, lasso: Fig. 2, gamma_balls: Fig. 3}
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
least_squares: [2.0, 7.0]
correlation: 0.6
ridge_bound: 16.0
lasso_bound: 4.0
gammas: [0.5, 1.0, 2.0, 4.0]
claims: []
