# How the step sizes of sparse_baselines.yaml were found: each baseline takes the grid point with its lowest
# steady-state MSE. The seed is not the study's, so no setting is fitted to the draws that judge it.
kind: ensemble
title: Step sizes for sparse_baselines
seed: 2
runs: 20
samples: 2000
scenario: {type: g168, model: 1, taps: 256, delay: 64, pole: 0.5, noise_variance: 1e-3}
methods:
  nlms: {type: nlms}
  ipnlms: {type: ipnlms}
  za_lms: {type: za_lms}
  rza_lms: {type: rza_lms}
  l1_rls: {type: l1_rls}
sweep:
  methods.nlms.step, methods.ipnlms.step, methods.za_lms.step, methods.rza_lms.step, methods.l1_rls.forgetting:
    - [0.3, 0.3, 0.001, 0.001, 0.9999]
    - [0.5, 0.5, 0.002, 0.002, 0.9995]
    - [0.7, 0.7, 0.003, 0.003, 0.999]
    - [1.0, 1.0, 0.004, 0.004, 0.998]
    - [1.3, 1.3, 0.005, 0.005, 0.995]
  methods.ipnlms.proportion, methods.za_lms.attraction, methods.rza_lms.attraction, methods.l1_rls.penalty:
    - [-0.5, 1e-6, 1e-6, 0.3]
    - [0, 3e-6, 3e-6, 1]
    - [0.5, 1e-5, 1e-5, 3]
    - [0.75, 3e-5, 3e-5, 10]
    - [0.9, 1e-4, 1e-4, 30]
