kind: ensemble
name: sparse_baselines
title: Sparse adaptive filters on a delayed echo path
about: A 64-tap G.168 path lies inside 256 taps. The filters are compared early, when there is about one sample
  for each tap, and late. Step sizes and penalties are tuned for the late window, on other random draws. The two
  LASSO filters set their own penalty. Subset selection is told the true number of zeros, and the oracle their places.
paper: null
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
runs: 50
samples: 2000
scenario: {type: g168, complex: false, noise_variance: 0.001, impulse_probability: 0.0, impulse_variance: 1.0, drift_variance: 0.0,
  drift_zeros: false, taps: 256, delay: 64, pole: 0.5, model: 1, echo_return_loss: 0.0}
methods:
  rls: {type: rls, label: RLS, delta: auto, forgetting: 1.0}
  oracle: {type: oracle_rls, label: Oracle RLS, delta: auto, forgetting: 1.0}
  lasso: {type: lasso, label: LASSO, delta: auto, forgetting: 1.0, penalty: auto}
  relaxed: {type: relaxed_lasso, label: Relaxed LASSO, delta: auto, forgetting: 1.0, penalty: auto}
  subset: {type: subset, label: Subset selection, delta: auto, forgetting: 1.0, zeros: 192}
  l1_rls:
    type: l1_rls
    label: $\ell_1$-RLS
    delta: auto
    forgetting: 0.9999
    penalty:
      tune: [3, 10, 30, 100]
  nlms:
    type: nlms
    label: NLMS
    step:
      tune: [0.5, 0.7, 1.0, 1.3, 1.6]
    delta: auto
  apa:
    type: apa
    label: Affine projection
    step:
      tune: [0.05, 0.1, 0.2, 0.4, 0.8]
    delta: auto
    order: 4
  ipnlms:
    type: ipnlms
    label: IPNLMS
    step:
      tune: [0.2, 0.3, 0.5, 0.7, 1.0]
    delta: auto
    proportion:
      tune: [-0.5, 0, 0.5, 0.75, 0.9]
  za_lms:
    type: za_lms
    label: ZA-LMS
    step:
      tune: [0.002, 0.003, 0.004, 0.005]
    attraction:
      tune: [1.0e-06, 3.0e-06, 1.0e-05, 3.0e-05, 0.0001]
  rza_lms:
    type: rza_lms
    label: RZA-LMS
    step:
      tune: [0.002, 0.003, 0.004, 0.005]
    attraction:
      tune: [1.0e-06, 3.0e-06, 1.0e-05, 3.0e-05, 0.0001]
    sharpness: 10.0
  ridge: {type: ridge, label: Ridge, delta: auto, forgetting: 1.0, fraction: 0.99}
  constrained:
    type: constrained
    label: Constrained RLS
    delta: auto
    forgetting: 1.0
    constraints:
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    - [1.0]
    response: [0.0]
windows:
  early: [251, 350]
  late: [1601, 2000]
levels:
  coarse: {metric: misalignment_db, below: -20.0, after: 0}
tuning: {metric: misalignment_db, window: late, runs: 10}
extra_curves: []
figures:
  learning_curves:
    methods: [rls, oracle, lasso, relaxed, subset, l1_rls]
    xlim: null
    ylim: [-31.0, 2.0]
    smooth: 20
  misalignment:
    methods: [rls, lasso, nlms, apa, ipnlms, za_lms, rza_lms]
    xlim: null
    ylim: [-38.0, 5.0]
    smooth: null
  zero_counts:
    methods: [oracle, lasso, relaxed, subset]
    xlim: null
    ylim: null
    smooth: null
  final_taps:
    methods: [rls, lasso, relaxed, ipnlms]
    xlim: null
    ylim: null
    smooth: null
zero_threshold: 0.0
near_zero: 0.01
theory: rls
claims:
- type: below
  says: With few samples, the LASSO finds the path more closely than RLS.
  headline: false
  ours: false
  method: [lasso]
  rows: all
  metric: misalignment_db
  window: early
  than: [rls]
- type: below
  says: With many samples, the LASSO is still closer than RLS.
  headline: false
  ours: false
  method: [lasso]
  rows: all
  metric: misalignment_db
  window: late
  than: [rls]
- type: below
  says: With many samples, refitting the LASSO's taps improves on both.
  headline: false
  ours: false
  method: [relaxed]
  rows: all
  metric: misalignment_db
  window: late
  than: [lasso, rls]
- type: below
  says: With many samples, l1-RLS improves on RLS.
  headline: false
  ours: false
  method: [l1_rls]
  rows: all
  metric: misalignment_db
  window: late
  than: [rls]
- type: below
  says: The sparsity-aware LMS filters are closer than NLMS after 1,600 samples.
  headline: false
  ours: false
  method: [ipnlms, za_lms, rza_lms]
  rows: all
  metric: misalignment_db
  window: late
  than: [nlms]
- type: below
  says: Reweighting improves zero attraction after 1,600 samples.
  headline: false
  ours: false
  method: [rza_lms]
  rows: all
  metric: misalignment_db
  window: late
  than: [za_lms]
- type: below
  says: With many samples, no filter finds the path as closely as RLS on the true support.
  headline: false
  ours: false
  method: [oracle]
  rows: all
  metric: misalignment_db
  window: late
  than: [rls, lasso, relaxed, subset, l1_rls, nlms, apa, ipnlms, za_lms, rza_lms, ridge, constrained]
- type: below
  says: No filter reaches a misalignment of -20 dB as soon as RLS on the true support.
  headline: false
  ours: false
  method: [oracle]
  rows: all
  metric: samples_to_coarse
  than: [rls, lasso, relaxed, subset, l1_rls, nlms, apa, ipnlms, za_lms, rza_lms, ridge, constrained]
