kind: ensemble
name: tracking
title: Tracking an echo path that changes
about: Midway, the path's delay jumps from 8 to 48 taps. Each step size and forgetting factor gave the lowest steady-state
  MSE on the grid of tracking_tuning, on other random draws. oracle is told the new support and starts afresh.
paper: null
based_on: null
seed: 1
sweep: {}
runs: 100
samples: 2000
scenario: {type: g168, noise_variance: 0.001, impulse_probability: 0.0, impulse_variance: 1.0, taps: 128, delay: 8,
  pole: 0.5, change_at: 1001, delay_after: 48, model: 1, echo_return_loss: 0.0}
methods:
  rls: {type: rls, delta: 0.01, forgetting: 0.99}
  oracle: {type: oracle_rls, delta: 0.01, forgetting: 1.0}
  lasso: {type: lasso, delta: 0.01, forgetting: 0.985}
  relaxed: {type: relaxed_lasso, delta: 0.01, forgetting: 0.985}
  nlms: {type: nlms, step: 0.85, delta: 0.001}
  ipnlms: {type: ipnlms, step: 0.85, delta: 0.001, proportion: -0.5}
  rls_no_forgetting: {type: rls, delta: 0.01, forgetting: 1.0}
extra_curves: [erle_db]
near_zero: 0.01
theory: null
claims:
- type: below
  says: RLS needs forgetting to follow the change.
  method: [rls]
  rows: all
  metric: mse_db
  than: [rls_no_forgetting]
- type: below
  says: IPNLMS follows it better than NLMS.
  method: [ipnlms]
  rows: all
  metric: mse_db
  than: [nlms]
- type: below
  says: RLS follows it better than either.
  method: [rls]
  rows: all
  metric: mse_db
  than: [nlms, ipnlms]
- type: below
  says: The relaxed LASSO follows it better than RLS.
  method: [relaxed]
  rows: all
  metric: mse_db
  than: [rls]
