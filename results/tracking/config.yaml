kind: ensemble
name: tracking
title: Tracking an echo path that changes
about: Midway, the path's delay jumps from 8 to 48 taps. Each step size and forgetting factor is tuned, on other
  random draws, for the lowest MSE over the last fifth of the samples, by which time a filter must have found the
  new path. The oracle is told the new support and starts afresh.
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
runs: 100
samples: 2000
scenario: {type: g168, complex: false, impulse_probability: 0.0, impulse_variance: 1.0, drift_variance: 0.0, drift_zeros: false,
  taps: 128, delay: 8, pole: 0.5, change_at: 1001, delay_after: 48, model: 1, echo_return_loss: 0.0}
methods:
  rls:
    type: rls
    label: RLS
    delta: auto
    forgetting:
      tune: [0.97, 0.98, 0.985, 0.99, 0.993, 0.995]
  oracle: {type: oracle_rls, label: Oracle RLS, delta: auto, forgetting: 1.0}
  lasso:
    type: lasso
    label: LASSO
    delta: auto
    forgetting:
      tune: [0.97, 0.98, 0.985, 0.99, 0.993, 0.995]
  relaxed:
    type: relaxed_lasso
    label: Relaxed LASSO
    delta: auto
    forgetting:
      tune: [0.97, 0.98, 0.985, 0.99, 0.993, 0.995]
  nlms:
    type: nlms
    label: NLMS
    step:
      tune: [0.5, 0.7, 0.85, 1.0, 1.15, 1.3]
    delta: auto
  ipnlms:
    type: ipnlms
    label: IPNLMS
    step:
      tune: [0.5, 0.7, 0.85, 1.0, 1.15, 1.3]
    delta: auto
    proportion: -0.5
  rls_no_forgetting: {type: rls, label: RLS without forgetting, delta: auto, forgetting: 1.0}
windows:
  before: [801, 1000]
  just_after: [1001, 1200]
  end: [1601, 2000]
levels:
  recovery: {metric: misalignment_db, below: -15.0, after: 1000}
tuning: {metric: mse_db, window: end, runs: 10}
extra_curves: []
figures:
  zero_counts:
    methods: [oracle, lasso, relaxed]
    xlim: null
    ylim: null
    smooth: null
  final_taps:
    methods: [rls, lasso, ipnlms, rls_no_forgetting]
    xlim: null
    ylim: null
    smooth: null
zero_threshold: 0.0
near_zero: 0.01
theory: null
claims:
- type: below
  says: RLS needs forgetting to find the new path.
  headline: false
  ours: false
  method: [rls]
  rows: all
  metric: mse_db
  window: end
  than: [rls_no_forgetting]
- type: below
  says: Forgetting costs accuracy while the path holds still.
  headline: false
  ours: false
  method: [rls_no_forgetting]
  rows: all
  metric: mse_db
  window: before
  than: [rls]
- type: below
  says: IPNLMS recovers sooner than NLMS.
  headline: false
  ours: false
  method: [ipnlms]
  rows: all
  metric: samples_to_recovery
  than: [nlms]
- type: below
  says: RLS recovers sooner than either.
  headline: false
  ours: false
  method: [rls]
  rows: all
  metric: samples_to_recovery
  than: [nlms, ipnlms]
- type: below
  says: The relaxed LASSO recovers sooner than RLS.
  headline: false
  ours: false
  method: [relaxed]
  rows: all
  metric: samples_to_recovery
  than: [rls]
- type: below
  says: The relaxed LASSO ends with a lower MSE than RLS.
  headline: false
  ours: false
  method: [relaxed]
  rows: all
  metric: mse_db
  window: end
  than: [rls]
