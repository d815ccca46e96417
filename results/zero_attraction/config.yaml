kind: ensemble
name: zero_attraction
title: Zero-attracting LMS on a plant that grows denser
about: A 16-tap plant has one nonzero tap, then eight, then sixteen, and drifts slowly. All three filters take the
  same step. Each attraction is tuned for the sparse plant, so the other two plants show what it costs where it
  is wrong.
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
runs: 200
samples: 1500
scenario:
  type: piecewise
  complex: false
  snr_db: 30.0
  impulse_probability: 0.0
  impulse_variance: 1.0
  drift_variance: 1.0e-08
  drift_zeros: false
  delay: 0
  pole: 0.0
  plants:
  - from: 1
    weights: [0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
    path: null
    nonzero: null
  - from: 501
    weights: [1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0]
    path: null
    nonzero: null
  - from: 1001
    weights: [1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0]
    path: null
    nonzero: null
methods:
  lms: {type: lms, label: LMS, step: 0.05}
  za_lms:
    type: za_lms
    label: ZA-LMS ($\ell_1$)
    step: 0.05
    attraction:
      tune: [0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005]
  rza_lms:
    type: rza_lms
    label: RZA-LMS (log-sum)
    step: 0.05
    attraction:
      tune: [0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005]
    sharpness: 10.0
windows:
  sparse: [401, 500]
  half: [901, 1000]
  dense: [1401, 1500]
levels:
  start: {metric: msd_db, below: -25.0, after: 0}
tuning: {metric: msd_db, window: sparse, runs: null}
extra_curves: []
figures:
  msd:
    methods: null
    xlim: null
    ylim: [-42.0, 12.0]
    smooth: 5
zero_threshold: 0.0
near_zero: 0.01
theory: null
claims:
- type: below
  says: On the sparse plant, both zero-attracting filters end closer than LMS.
  headline: false
  ours: false
  method: [za_lms, rza_lms]
  rows: all
  metric: msd_db
  window: sparse
  than: [lms]
- type: below
  says: On the half-filled plant, the reweighted filter ends closest.
  headline: false
  ours: false
  method: [rza_lms]
  rows: all
  metric: msd_db
  window: half
  than: [lms, za_lms]
- type: below
  says: On the dense plant, uniform attraction does harm.
  headline: false
  ours: false
  method: [lms]
  rows: all
  metric: msd_db
  window: dense
  than: [za_lms]
- type: near
  says: On the dense plant, the reweighted filter is within 0.5 dB of LMS.
  headline: false
  ours: false
  method: [rza_lms]
  rows: all
  metric: msd_db
  window: dense
  tolerance: 0.5
  to: lms
  printed: false
- type: below
  says: From the start, the reweighted filter reaches -25 dB sooner than LMS.
  headline: false
  ours: false
  method: [rza_lms]
  rows: all
  metric: samples_to_start
  than: [lms]
