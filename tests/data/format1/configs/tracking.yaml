# How quickly each filter follows an echo path that moves. Every setting is our choice.
kind: ensemble
title: Tracking an echo path that changes
about: >-
  Midway, the path's delay jumps from 8 to 48 taps. Each step size and forgetting factor gave the lowest steady-state
  MSE on the grid of tracking_tuning, on other random draws. oracle is told the new support and starts afresh.
seed: 1
runs: 100
samples: 2000
scenario: {type: g168, model: 1, taps: 128, delay: 8, pole: 0.5, change_at: 1001, delay_after: 48}
methods:
  rls: {type: rls, forgetting: 0.99}
  oracle: {type: oracle_rls}
  lasso: {type: lasso, forgetting: 0.985}
  relaxed: {type: relaxed_lasso, forgetting: 0.985}
  nlms: {type: nlms, step: 0.85}
  ipnlms: {type: ipnlms, step: 0.85}
  rls_no_forgetting: {type: rls}
extra_curves: [erle_db]

# What the literature on these filters leads one to expect.
claims:
  - {says: RLS needs forgetting to follow the change., type: below, metric: mse_db, method: rls, than: rls_no_forgetting}
  - {says: IPNLMS follows it better than NLMS., type: below, metric: mse_db, method: ipnlms, than: nlms}
  - {says: RLS follows it better than either., type: below, metric: mse_db, method: rls, than: [nlms, ipnlms]}
  - {says: The relaxed LASSO follows it better than RLS., type: below, metric: mse_db, method: relaxed, than: rls}
