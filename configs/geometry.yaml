# Figs. 1 to 3 of the adaptive-filter paper. They illustrate, so there are no claims.
kind: geometry
title: Why the LASSO gives zeros
about: Error contours meet the round set of ridge regression anywhere, and the LASSO's diamond often at a corner.
paper:
  title: de Campos and Apolinário, "Shrinkage methods applied to adaptive filters"
  figures: {ridge: Fig. 1, lasso: Fig. 2, gamma_balls: Fig. 3}
  states: {ridge_bound: 16, lasso_bound: 4}

ridge_bound: 16         # the paper's
lasso_bound: 4          # the paper's
least_squares: [2, 7]   # our choice: placed so that the LASSO has w1 = 0, as in the paper's figure
correlation: 0.6        # our choice
gammas: [0.5, 1, 2, 4]  # our choice
