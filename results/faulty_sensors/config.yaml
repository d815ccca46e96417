kind: ensemble
name: faulty_sensors
title: Faulty sensors
about: Five of fifty sensors read only faint noise. Claims are judged on table1, the paper's own algorithm; lasso
  is the exact solution, sss is subset selection at the paper's count of zeros, and sss_matched at the count measured
  here.
paper:
  title: de Campos and Apolinário, "Shrinkage methods applied to adaptive filters"
  states:
    runs: 500
    scenario.type: faulty_sensors
    scenario.sensors: 50
    scenario.faulty: [10, 20, 22, 39, 40]
    methods.rls.type: rls
    methods.rls.forgetting: 1
    methods.sss.type: subset
    methods.sss.forgetting: 1
    methods.sss.zeros: 15
    methods.table1.type: conceptual_lasso
    methods.table1.forgetting: 1
    methods.table1.fraction: 0.8
based_on: null
seed: 1
sweep: {}
runs: 500
samples: 1000
scenario:
  type: faulty_sensors
  noise_variance: 0.001
  impulse_probability: 0.0
  impulse_variance: 1.0
  sensors: 50
  faulty: [10, 20, 22, 39, 40]
  fault_variance: 0.001
  fault_model: driving
methods:
  rls: {type: rls, delta: 0.01, forgetting: 1.0}
  sss: {type: subset, delta: 0.01, forgetting: 1.0, zeros: 15}
  table1: {type: conceptual_lasso, delta: 0.01, forgetting: 1.0, fraction: 0.8}
  lasso: {type: lasso, delta: 0.01, forgetting: 1.0, fraction: 0.8}
  sss_matched: {type: subset, delta: 0.01, forgetting: 1.0, zeros: 8}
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
  says: The LASSO zeroes about 15 weights.
  method: [table1]
  rows: all
  metric: zeros
  tolerance: 2.0
  value: 15.0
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
  says: The LASSO zeroes the faulty sensors.
  method: [table1]
  rows: all
  metric: faulty_zeroed
  tolerance: 0.2
  value: 1.0
- type: near
  says: Subset selection zeroes the faulty sensors.
  method: [sss]
  rows: all
  metric: faulty_zeroed
  tolerance: 0.2
  value: 1.0
- type: near
  says: Table I solves the LASSO, so it has as many zeros as the exact solution.
  method: [table1]
  rows: all
  metric: zeros
  tolerance: 1.0
  to: lasso
