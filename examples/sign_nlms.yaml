kind: ensemble
title: The sign algorithm under heavy-tailed noise
runs: 50
samples: 2000
scenario: {type: heavy_tails, taps: 16}
methods:
  sign: {type: sign_nlms, step: 0.02}
  nlms: {type: nlms, step: 0.2}
claims:
  - {says: The sign algorithm ends closer to the plant., type: below, metric: misalignment_db, method: sign, than: nlms}
