kind: ensemble
name: long_echo
title: A long, sparse echo path
about: A 64-tap G.168 path lies inside 1,024 taps, and the input is coloured. For each sample, RLS takes time as
  the square of the taps, NLMS and IPNLMS as their number, and the exact LASSO as their number plus the square of
  its nonzero taps. Step sizes are tuned for the late window, on other random draws. The LASSO filters set their
  own penalty.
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
runs: 6
samples: 4000
scenario: {type: g168, complex: false, snr_db: 30.0, impulse_probability: 0.0, impulse_variance: 1.0, drift_variance: 0.0,
  drift_zeros: false, taps: 1024, delay: 256, pole: 0.9, model: 1, echo_return_loss: 0.0}
methods:
  lasso: {type: lasso, label: LASSO, delta: auto, forgetting: 1.0}
  relaxed: {type: relaxed_lasso, label: Relaxed LASSO, delta: auto, forgetting: 1.0}
  nlms:
    type: nlms
    label: NLMS
    step:
      tune: [0.5, 0.7, 1.0, 1.3, 1.6, 1.9]
    delta: auto
  ipnlms:
    type: ipnlms
    label: IPNLMS
    step:
      tune: [0.5, 0.7, 1.0, 1.3, 1.6, 1.9]
    delta: auto
    proportion:
      tune: [-0.5, 0, 0.5, 0.9, 0.99]
  rls: {type: rls, label: RLS, delta: auto, forgetting: 1.0}
windows:
  early: [1001, 1200]
  late: [3601, 4000]
levels: {}
tuning: {metric: misalignment_db, window: late, runs: 3}
extra_curves: []
figures:
  learning_curves: {methods: null, xlim: null, ylim: null, smooth: 50}
  zero_counts:
    methods: [lasso, relaxed]
    xlim: null
    ylim: null
    smooth: null
  final_taps:
    methods: [lasso, ipnlms, rls]
    xlim: null
    ylim: null
    smooth: null
zero_threshold: 0.0
near_zero: 0.01
theory: null
claims:
- type: below
  says: With about one sample for each tap, the LASSO is closer to the path than NLMS, IPNLMS and RLS.
  headline: false
  ours: false
  method: [lasso]
  rows: all
  metric: misalignment_db
  window: early
  than: [nlms, ipnlms, rls]
- type: below
  says: With four samples for each tap, the LASSO is still closer than those three.
  headline: false
  ours: false
  method: [lasso]
  rows: all
  metric: misalignment_db
  window: late
  than: [nlms, ipnlms, rls]
- type: below
  says: With four samples for each tap, the relaxed LASSO is the closest of all.
  headline: false
  ours: false
  method: [relaxed]
  rows: all
  metric: misalignment_db
  window: late
  than: [lasso, nlms, ipnlms, rls]
