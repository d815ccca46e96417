# Section IV-A and Figs. 4 and 5 of the adaptive-filter paper.
kind: ensemble
title: Faulty sensors
about: >-
  Five of fifty sensors read only faint noise. Claims are judged on the paper's LASSO, which is the algorithm of its
  Table I. Subset selection runs with the paper's count of zeros, and with the count measured here.
paper:
  title: de Campos and Apolinário, "Shrinkage methods applied to adaptive filters"
  figures: {zero_counts: Fig. 4, learning_curves: Fig. 5}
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
methods:  # delta, the start of the correlation matrix, is our choice throughout
  # The paper's three.
  rls: {type: rls, delta: 0.01, label: RLS}
  sss: {type: subset, zeros: 15, delta: 0.01, label: "Subset selection, {zeros} zeros"}
  table1: {type: conceptual_lasso, fraction: 0.8, delta: 0.01, label: The paper's LASSO}
  # Our choice: the exact solution of the paper's eq. 10, and subset selection with as many zeros as table1 has.
  lasso: {type: lasso, fraction: 0.8, delta: 0.01, label: The exact LASSO}
  sss_matched: {type: subset, zeros: 8, delta: 0.01, label: "Subset selection, {zeros} zeros"}

# The values are the paper's, and the tolerances our choice.
claims:
  - says: The LASSO has a lower MSE than subset selection with the printed number of zeros.
    headline: true
    type: below
    metric: mse_db
    method: table1
    than: sss
  - says: The LASSO zeroes about 15 weights.
    headline: true
    printed: true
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
    headline: true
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
