# Section IV-A and Figs. 4 and 5 of the adaptive-filter paper.
kind: ensemble
title: Faulty sensors
about: >-
  Five of fifty sensors read only faint noise. Claims are judged on table1, the paper's own algorithm; lasso is the
  exact solution, sss is subset selection at the paper's count of zeros, and sss_matched at the count measured here.
paper:
  title: de Campos and Apolinário, "Shrinkage methods applied to adaptive filters"
  states:  # the report marks every other setting as our choice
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

seed: 1        # our choice
runs: 500      # the paper's
samples: 1000  # our choice
scenario:
  type: faulty_sensors
  sensors: 50                   # the paper's
  faulty: [10, 20, 22, 39, 40]  # the paper's
  fault_model: driving          # our choice: the plant is driven by the readings that the filter sees
  fault_variance: 1e-3          # our choice
  noise_variance: 1e-3          # our choice
methods:
  rls: {type: rls}                                 # the paper's
  sss: {type: subset, zeros: 15}                   # the paper's
  table1: {type: conceptual_lasso, fraction: 0.8}  # the paper's
  lasso: {type: lasso, fraction: 0.8}              # our choice: the exact solution of the paper's eq. 10
  sss_matched: {type: subset, zeros: 8}            # our choice: about as many zeros as table1 has

# The values are the paper's, and the tolerances our choice.
claims:
  - says: The LASSO has a lower MSE than subset selection with the printed number of zeros.
    type: below
    metric: mse_db
    method: table1
    than: sss
  - says: The LASSO zeroes about 15 weights.
    type: near
    metric: zeros
    method: table1
    value: 15
    tolerance: 2
  - says: In that comparison the two have a similar number of zeros.
    type: near
    metric: zeros
    method: table1
    to: sss
    tolerance: 2
  - says: The LASSO has a lower MSE than subset selection with a matched number of zeros.
    type: below
    metric: mse_db
    method: table1
    than: sss_matched
    if_zeros_within: 1
  - says: The LASSO zeroes the faulty sensors.
    type: near
    metric: faulty_zeroed
    method: table1
    value: 1
    tolerance: 0.2
  - says: Subset selection zeroes the faulty sensors.
    type: near
    metric: faulty_zeroed
    method: sss
    value: 1
    tolerance: 0.2
  - says: Table I solves the LASSO, so it has as many zeros as the exact solution.
    type: near
    metric: zeros
    method: table1
    to: lasso
    tolerance: 1
