# How quickly each filter follows an echo path that moves. Every setting is our choice.
kind: ensemble
title: Tracking an echo path that changes
about: >-
  Midway, the path's delay jumps from 8 to 48 taps. Each step size and forgetting factor is tuned, on other random
  draws, for the lowest MSE over the last fifth of the samples, by which time a filter must have found the new path.
  The oracle is told the new support and starts afresh.
seed: 1
runs: 100
samples: 2000
scenario: {type: g168, model: 1, taps: 128, delay: 8, pole: 0.5, change_at: 1001, delay_after: 48}
windows: {before: [801, 1000], just_after: [1001, 1200], end: [1601, 2000]}
levels:
  recovery: {metric: misalignment_db, below: -15, after: 1000}
tuning: {metric: mse_db, window: end, runs: 10}
methods:
  rls: {type: rls, label: RLS, forgetting: {tune: &forgetting [0.97, 0.98, 0.985, 0.99, 0.993, 0.995]}}
  oracle: {type: oracle_rls, label: Oracle RLS}
  lasso: {type: lasso, label: LASSO, forgetting: {tune: *forgetting}}
  relaxed: {type: relaxed_lasso, label: Relaxed LASSO, forgetting: {tune: *forgetting}}
  nlms: {type: nlms, label: NLMS, step: {tune: &steps [0.5, 0.7, 0.85, 1.0, 1.15, 1.3]}}
  ipnlms: {type: ipnlms, label: IPNLMS, step: {tune: *steps}}
  rls_no_forgetting: {type: rls, label: RLS without forgetting}
figures:
  zero_counts: {methods: [oracle, lasso, relaxed]}
  final_taps: {methods: [rls, lasso, ipnlms, rls_no_forgetting]}

# What the literature on these filters leads one to expect.
claims:
  - says: RLS needs forgetting to find the new path.
    type: below
    metric: mse_db
    window: end
    method: rls
    than: rls_no_forgetting
  - says: Forgetting costs accuracy while the path holds still.
    type: below
    metric: mse_db
    window: before
    method: rls_no_forgetting
    than: rls
  - {says: IPNLMS recovers sooner than NLMS., type: below, metric: samples_to_recovery, method: ipnlms, than: nlms}
  - {says: RLS recovers sooner than either., type: below, metric: samples_to_recovery, method: rls, than: [nlms, ipnlms]}
  - says: The relaxed LASSO recovers sooner than RLS.
    type: below
    metric: samples_to_recovery
    method: relaxed
    than: rls
  - says: The relaxed LASSO ends with a lower MSE than RLS.
    type: below
    metric: mse_db
    window: end
    method: relaxed
    than: rls
