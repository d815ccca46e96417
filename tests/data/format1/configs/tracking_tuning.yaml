# How the settings of tracking.yaml were found: each method takes the grid point with its lowest steady-state MSE,
# which comes soon after the change. The seed is not the study's, so no setting is fitted to the draws that judge it.
kind: ensemble
title: Step sizes and forgetting for tracking
seed: 2
runs: 20
samples: 2000
scenario: {type: g168, model: 1, taps: 128, delay: 8, pole: 0.5, change_at: 1001, delay_after: 48}
methods:
  rls: {type: rls}
  lasso: {type: lasso}
  relaxed: {type: relaxed_lasso}
  nlms: {type: nlms}
  ipnlms: {type: ipnlms}
sweep:
  methods.rls.forgetting, methods.lasso.forgetting, methods.relaxed.forgetting, methods.nlms.step, methods.ipnlms.step:
    - [0.997, 0.997, 0.997, 0.3, 0.3]
    - [0.995, 0.995, 0.995, 0.5, 0.5]
    - [0.993, 0.993, 0.993, 0.7, 0.7]
    - [0.99, 0.99, 0.99, 0.85, 0.85]
    - [0.985, 0.985, 0.985, 1.0, 1.0]
    - [0.98, 0.98, 0.98, 1.15, 1.15]
    - [0.97, 0.97, 0.97, 1.3, 1.3]
