# The filter paper's question of economy, on a path long enough for it to matter. Every setting is our choice.
kind: ensemble
title: A long, sparse echo path
about: >-
  A 64-tap G.168 path lies inside 1,024 taps, and the input is coloured. For each sample, RLS takes time as the square
  of the taps, NLMS and IPNLMS as their number, and the exact LASSO as their number plus the square of its nonzero
  taps. Step sizes are tuned for the late window, on other random draws. The LASSO filters set their own penalty.
seed: 1
runs: 6
samples: 4000
scenario: {type: g168, model: 1, taps: 1024, delay: 256, pole: 0.9, snr_db: 30}
windows: {early: [1001, 1200], late: [3601, 4000]}
tuning: {metric: misalignment_db, window: late, runs: 3}
methods:
  lasso: {type: lasso, label: LASSO}
  relaxed: {type: relaxed_lasso, label: Relaxed LASSO}
  nlms: {type: nlms, label: NLMS, step: {tune: &steps [0.5, 0.7, 1.0, 1.3, 1.6, 1.9]}}
  ipnlms: {type: ipnlms, label: IPNLMS, step: {tune: *steps}, proportion: {tune: [-0.5, 0, 0.5, 0.9, 0.99]}}
  rls: {type: rls, label: RLS}
figures:
  learning_curves: {smooth: 50}
  zero_counts: {methods: [lasso, relaxed]}
  final_taps: {methods: [lasso, ipnlms, rls]}

claims:
  - says: With about one sample for each tap, the LASSO is closer to the path than NLMS, IPNLMS and RLS.
    type: below
    metric: misalignment_db
    window: early
    method: lasso
    than: &others [nlms, ipnlms, rls]
  - says: With four samples for each tap, the LASSO is still closer than those three.
    type: below
    metric: misalignment_db
    window: late
    method: lasso
    than: *others
  - says: With four samples for each tap, the relaxed LASSO is the closest of all.
    type: below
    metric: misalignment_db
    window: late
    method: relaxed
    than: [lasso, nlms, ipnlms, rls]
