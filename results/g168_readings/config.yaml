kind: ensemble
name: g168_readings
title: G.168 echo path, over the paper's readings
about: The paper does not state its input, the noise, the length of a run, how RLS starts, or what counts as a zero.
  A reading is one choice of all of them.
paper:
  title: de Campos and Apolinário, "Shrinkage methods applied to adaptive filters"
  states: {scenario.type: g168, scenario.model: 1, methods.rls.type: rls, methods.rls.forgetting: 1, methods.sss.type: subset,
    methods.sss.forgetting: 1, methods.sss.zeros: 36, methods.table1.type: conceptual_lasso, methods.table1.forgetting: 1,
    methods.table1.fraction: 0.85}
  figures: {echo_path: Fig. 6, zero_counts: Fig. 7, learning_curves: Fig. 8, final_taps: Fig. 9}
  tables: []
  closest: false
based_on: g168_echo
seed: 1
sweep:
  scenario.pole: [0.9, 0, 0.5, 0.99, -0.9]
  scenario.noise_variance: [0.001, 1.0e-06, 0.01, 0.1]
  samples: [1000, 250, 500, 2000]
  methods.table1.delta, methods.lasso.delta, methods.sss.delta, methods.sss_matched.delta, methods.rls.delta:
  - [0.01, 0.01, 0.01, 0.01, 0.01]
  - [0.0001, 0.0001, 0.0001, 0.0001, 0.0001]
  - [1, 1, 1, 1, 1]
  zero_threshold: [0, 0.001, 0.01]
sweep_options:
  sample: 90
  include:
    Our main settings:
      at: {}
      searched: false
    White input, with every weight below 0.005 counted as a zero:
      at: {scenario.pole: 0, zero_threshold: 0.005}
      searched: true
  curves: false
  table: []
  readings: true
  names: {scenario.pole: the input's pole, scenario.noise_variance: the noise variance, samples: the number of samples,
    methods.table1.delta: delta, zero_threshold: the threshold for a zero}
  value_names: {}
runs: 40
samples: 1000
scenario: {type: g168, complex: false, noise_variance: 0.001, impulse_probability: 0.0, impulse_variance: 1.0, drift_variance: 0.0,
  drift_zeros: false, delay: 0, pole: 0.9, model: 1, echo_return_loss: 0.0}
methods:
  rls: {type: rls, label: RLS, delta: 0.01, forgetting: 1.0}
  sss: {type: subset, label: 'Subset selection, {zeros} zeros', delta: 0.01, forgetting: 1.0, zeros: 36}
  table1: {type: conceptual_lasso, label: The paper's LASSO, delta: 0.01, forgetting: 1.0, fraction: 0.85}
  lasso: {type: lasso, label: The exact LASSO, delta: 0.01, forgetting: 1.0, fraction: 0.85}
  sss_matched:
    type: subset
    label: Subset selection, {zeros} zeros
    delta: 0.01
    forgetting: 1.0
    zeros: {match: table1, at: each_sample}
windows: {}
levels: {}
tuning: {metric: excess_mse_db, window: null, runs: null}
extra_curves: []
figures: {}
zero_threshold: 0.0
near_zero: 0.01
theory: null
claims:
- type: below
  says: The LASSO has a lower MSE than subset selection with the printed number of zeros.
  headline: true
  ours: false
  method: [table1]
  rows: all
  metric: mse_db
  than: [sss]
- type: near
  says: The LASSO zeroes about 36 weights.
  headline: true
  ours: false
  method: [table1]
  rows: all
  metric: zeros
  tolerance: 2.0
  value: 36.0
  printed: true
- type: near
  says: In that comparison the two have a similar number of zeros.
  headline: false
  ours: false
  method: [table1]
  rows: all
  metric: zeros
  tolerance: 2.0
  to: sss
  printed: false
- type: below
  says: The LASSO has a lower MSE than subset selection with a matched number of zeros.
  headline: true
  ours: false
  method: [table1]
  rows: all
  metric: mse_db
  than: [sss_matched]
  if_zeros_within: 1.0
- type: near
  says: Both put their zeros on taps of low energy.
  headline: false
  ours: false
  method: [table1, sss]
  rows: all
  metric: zeroed_energy
  tolerance: 0.05
  value: 0.0
  printed: false
- type: near
  says: Table I solves the LASSO, so it has as many zeros as the exact solution.
  headline: false
  ours: false
  method: [table1]
  rows: all
  metric: zeros
  tolerance: 1.0
  to: lasso
  printed: false
