kind: ensemble
title: The sign algorithm under heavy-tailed noise
runs: 50
samples: 2000
scenario: {type: heavy_tails, taps: 16}
tuning: {metric: misalignment_db, runs: 20}
methods:
  sign: {type: sign_nlms, label: Sign NLMS, step: {tune: [0.001, 0.002, 0.005, 0.01, 0.02]}}
  nlms: {type: nlms, label: NLMS, step: {tune: [0.02, 0.05, 0.1, 0.2]}}
claims:
  - {says: The sign algorithm ends closer to the plant., type: below, metric: misalignment_db, method: sign, than: nlms}
