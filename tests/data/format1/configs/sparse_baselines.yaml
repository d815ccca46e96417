# Today's sparse adaptive filters side by side. Every setting is our choice.
kind: ensemble
title: Sparse adaptive filters on a delayed echo path
about: >-
  A 64-tap G.168 path lies inside 256 taps. The step sizes and penalties of nlms, ipnlms, za_lms, rza_lms and l1_rls
  gave the lowest steady-state MSE on the grid of sparse_baselines_tuning, on other random draws. The lassos set their
  own penalty. subset is told the true number of zeros, and oracle their places.
seed: 1
runs: 50
samples: 2000
scenario: {type: g168, model: 1, taps: 256, delay: 64, pole: 0.5, noise_variance: 1e-3}
methods:
  rls: {type: rls}
  oracle: {type: oracle_rls}
  lasso: {type: lasso, penalty: auto}
  relaxed: {type: relaxed_lasso, penalty: auto}
  subset: {type: subset, zeros: 192}
  l1_rls: {type: l1_rls, forgetting: 0.9999, penalty: 10}
  nlms: {type: nlms, step: 1.0}
  ipnlms: {type: ipnlms, step: 0.5, proportion: 0.5}
  za_lms: {type: za_lms, step: 0.004, attraction: 1e-5}
  rza_lms: {type: rza_lms, step: 0.004, attraction: 1e-5}
  ridge: {type: ridge, fraction: 0.99}  # not tuned: mild shrinkage that gives no zeros
  constrained:                          # a telephone line passes no direct current, so the taps sum to 0
    type: constrained
    response: [0]
    constraints: [
      [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
      [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
      [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
      [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
      [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
      [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
      [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
      [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
      [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
      [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
      [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1],
      [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1]]
extra_curves: [support_recovery]
theory: rls

# What the literature on these filters leads one to expect.
claims:
  - {says: The LASSO finds the path more closely than RLS., type: below, metric: misalignment_db, method: lasso, than: rls}
  - {says: Refitting improves on the LASSO., type: below, metric: misalignment_db, method: relaxed, than: lasso}
  - {says: l1-RLS improves on RLS., type: below, metric: misalignment_db, method: l1_rls, than: rls}
  - says: The sparsity-aware LMS filters improve on NLMS.
    type: below
    metric: misalignment_db
    method: [ipnlms, za_lms, rza_lms]
    than: nlms
  - {says: Reweighting improves zero attraction., type: below, metric: misalignment_db, method: rza_lms, than: za_lms}
  - says: No filter finds the path as closely as RLS on the true support.
    type: below
    metric: misalignment_db
    method: oracle
    than: [rls, lasso, relaxed, subset, l1_rls, nlms, ipnlms, za_lms, rza_lms, ridge, constrained]
