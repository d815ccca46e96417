kind: ensemble
name: g168_noise
title: G.168, by noise level
about: The paper gives no level for the measurement noise.
paper:
  title: de Campos and Apolinário, "Shrinkage methods applied to adaptive filters"
  states: {scenario.type: g168, scenario.model: 1, methods.rls.type: rls, methods.rls.forgetting: 1, methods.sss.type: subset,
    methods.sss.forgetting: 1, methods.sss.zeros: 36, methods.table1.type: conceptual_lasso, methods.table1.forgetting: 1,
    methods.table1.fraction: 0.85}
based_on: g168_echo
seed: 1
sweep:
  scenario.noise_variance, methods.sss_matched.zeros:
  - [1.0e-05, 19]
  - [0.0001, 19]
  - [0.001, 21]
  - [0.01, 24]
  - [0.1, 12]
runs: 100
samples: 1000
scenario: {type: g168, noise_variance: 0.001, impulse_probability: 0.0, impulse_variance: 1.0, delay: 0, pole: 0.9,
  model: 1, echo_return_loss: 0.0}
methods:
  rls: {type: rls, delta: 0.01, forgetting: 1.0}
  sss: {type: subset, delta: 0.01, forgetting: 1.0, zeros: 36}
  table1: {type: conceptual_lasso, delta: 0.01, forgetting: 1.0, fraction: 0.85}
  lasso: {type: lasso, delta: 0.01, forgetting: 1.0, fraction: 0.85}
  sss_matched: {type: subset, delta: 0.01, forgetting: 1.0, zeros: 21}
extra_curves: []
near_zero: 0.01
theory: null
claims:
- type: below
  says: The LASSO has a lower MSE than subset selection with the printed number of zeros.
  method: [table1]
  rows: all
  metric: mse_db
  than: [sss]
- type: near
  says: The LASSO zeroes about 36 weights.
  method: [table1]
  rows: all
  metric: zeros
  tolerance: 2.0
  value: 36.0
- type: near
  says: In that comparison the two have a similar number of zeros.
  method: [table1]
  rows: all
  metric: zeros
  tolerance: 2.0
  to: sss
- type: below
  says: The LASSO has a lower MSE than subset selection with a matched number of zeros.
  method: [table1]
  rows: all
  metric: mse_db
  than: [sss_matched]
  if_zeros_within: 1.0
- type: near
  says: Both put their zeros on taps of low energy.
  method: [table1, sss]
  rows: all
  metric: zeroed_energy
  tolerance: 0.05
  value: 0.0
- type: near
  says: Table I solves the LASSO, so it has as many zeros as the exact solution.
  method: [table1]
  rows: all
  metric: zeros
  tolerance: 1.0
  to: lasso
