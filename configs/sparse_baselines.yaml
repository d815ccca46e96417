# Today's sparse adaptive filters side by side. Every setting is our choice.
kind: ensemble
title: Sparse adaptive filters on a delayed echo path
about: >-
  A 64-tap G.168 path lies inside 256 taps. The filters are compared early, when there is about one sample for
  each tap, and late. Step sizes and penalties are tuned for the late window, on other random draws. The two LASSO
  filters set their own penalty. Subset selection is told the true number of zeros, and the oracle their places.
seed: 1
runs: 50
samples: 2000
scenario: {type: g168, model: 1, taps: 256, delay: 64, pole: 0.5, noise_variance: 1e-3}
windows: {early: [251, 350], late: [1601, 2000]}
levels:
  coarse: {metric: misalignment_db, below: -20}
tuning: {metric: misalignment_db, window: late, runs: 10}
methods:
  rls: {type: rls, label: RLS}
  oracle: {type: oracle_rls, label: Oracle RLS}
  lasso: {type: lasso, label: LASSO, penalty: auto}
  relaxed: {type: relaxed_lasso, label: Relaxed LASSO, penalty: auto}
  subset: {type: subset, label: Subset selection, zeros: 192}
  l1_rls: {type: l1_rls, label: '$\ell_1$-RLS', forgetting: 0.9999, penalty: {tune: [3, 10, 30, 100]}}
  nlms: {type: nlms, label: NLMS, step: {tune: [0.5, 0.7, 1.0, 1.3, 1.6]}}
  apa: {type: apa, label: Affine projection, step: {tune: [0.05, 0.1, 0.2, 0.4, 0.8]}}
  ipnlms:
    type: ipnlms
    label: IPNLMS
    step: {tune: [0.2, 0.3, 0.5, 0.7, 1.0]}
    proportion: {tune: [-0.5, 0, 0.5, 0.75, 0.9]}
  za_lms:
    type: za_lms
    label: ZA-LMS
    step: {tune: [0.002, 0.003, 0.004, 0.005]}
    attraction: {tune: [1e-6, 3e-6, 1e-5, 3e-5, 1e-4]}
  rza_lms:
    type: rza_lms
    label: RZA-LMS
    step: {tune: [0.002, 0.003, 0.004, 0.005]}
    attraction: {tune: [1e-6, 3e-6, 1e-5, 3e-5, 1e-4]}
  ridge: {type: ridge, label: Ridge, fraction: 0.99}  # not tuned: mild shrinkage that gives no zeros
  constrained:                          # a telephone line passes no direct current, so the taps sum to 0
    type: constrained
    label: Constrained RLS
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
theory: rls
figures:  # the least-squares family in one figure, and the gradient filters in the other
  learning_curves: {methods: [rls, oracle, lasso, relaxed, subset, l1_rls], ylim: [-31, 2], smooth: 20}
  misalignment: {methods: [rls, lasso, nlms, apa, ipnlms, za_lms, rza_lms], ylim: [-38, 5]}
  zero_counts: {methods: [oracle, lasso, relaxed, subset]}
  final_taps: {methods: [rls, lasso, relaxed, ipnlms]}

# What the literature on these filters leads one to expect. The gradient filters are still converging at the end,
# and the order of the others changes with time, so each claim names its window.
claims:
  - says: With few samples, the LASSO finds the path more closely than RLS.
    type: below
    metric: misalignment_db
    window: early
    method: lasso
    than: rls
  - says: With many samples, the LASSO is still closer than RLS.
    type: below
    metric: misalignment_db
    window: late
    method: lasso
    than: rls
  - says: With many samples, refitting the LASSO's taps improves on both.
    type: below
    metric: misalignment_db
    window: late
    method: relaxed
    than: [lasso, rls]
  - says: With many samples, l1-RLS improves on RLS.
    type: below
    metric: misalignment_db
    window: late
    method: l1_rls
    than: rls
  - says: The sparsity-aware LMS filters are closer than NLMS after 1,600 samples.
    type: below
    metric: misalignment_db
    window: late
    method: [ipnlms, za_lms, rza_lms]
    than: nlms
  - says: Reweighting improves zero attraction after 1,600 samples.
    type: below
    metric: misalignment_db
    window: late
    method: rza_lms
    than: za_lms
  - says: With many samples, no filter finds the path as closely as RLS on the true support.
    type: below
    metric: misalignment_db
    window: late
    method: oracle
    than: &others [rls, lasso, relaxed, subset, l1_rls, nlms, apa, ipnlms, za_lms, rza_lms, ridge, constrained]
  - says: No filter reaches a misalignment of -20 dB as soon as RLS on the true support.
    type: below
    metric: samples_to_coarse
    method: oracle
    than: *others
