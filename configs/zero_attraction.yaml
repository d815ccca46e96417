# Zero-attracting LMS in the manner of Chen, Gu and Hero, "Sparse LMS for system identification" (ICASSP 2009).
# We do not have that paper, so the settings and the claims are ours.
kind: ensemble
title: Zero-attracting LMS on a plant that grows denser
about: >-
  A 16-tap plant has one nonzero tap, then eight, then sixteen, and drifts slowly. All three filters take the same step.
  Each attraction is tuned for the sparse plant, so the other two plants show what it costs where it is wrong.
seed: 1
runs: 200
samples: 1500
scenario:
  type: piecewise
  plants:
    - {from: 1, weights: [0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}
    - {from: 501, weights: [1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0]}
    - {from: 1001, weights: [1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1]}
  snr_db: 30
  drift_variance: 1e-8
windows: {sparse: [401, 500], half: [901, 1000], dense: [1401, 1500]}
levels:
  start: {metric: msd_db, below: -25}
tuning: {metric: msd_db, window: sparse}
methods:
  lms: {type: lms, label: LMS, step: 0.05}
  za_lms:
    type: za_lms
    label: 'ZA-LMS ($\ell_1$)'
    step: 0.05
    attraction: {tune: [1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3]}
  rza_lms:
    type: rza_lms
    label: RZA-LMS (log-sum)
    step: 0.05
    attraction: {tune: [1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3]}
figures:
  msd: {ylim: [-42, 12], smooth: 5}

claims:
  - says: On the sparse plant, both zero-attracting filters end closer than LMS.
    type: below
    metric: msd_db
    window: sparse
    method: [za_lms, rza_lms]
    than: lms
  - says: On the half-filled plant, the reweighted filter ends closest.
    type: below
    metric: msd_db
    window: half
    method: rza_lms
    than: [lms, za_lms]
  - says: On the dense plant, uniform attraction does harm.
    type: below
    metric: msd_db
    window: dense
    method: lms
    than: za_lms
  - says: On the dense plant, the reweighted filter is within 0.5 dB of LMS.
    type: near
    metric: msd_db
    window: dense
    method: rza_lms
    to: lms
    tolerance: 0.5
  - says: From the start, the reweighted filter reaches -25 dB sooner than LMS.
    type: below
    metric: samples_to_start
    method: rza_lms
    than: lms
