# Section IV-B and Figs. 6 to 9 of the adaptive-filter paper.
kind: ensemble
title: G.168 echo path
about: >-
  The filters identify echo path model 1 of ITU-T G.168 from coloured input. Claims are judged on the paper's LASSO,
  which is the algorithm of its Table I. Subset selection runs with the paper's count of zeros, and with the count
  measured here.
paper:
  title: de Campos and Apolinário, "Shrinkage methods applied to adaptive filters"
  figures: {echo_path: Fig. 6, zero_counts: Fig. 7, learning_curves: Fig. 8, final_taps: Fig. 9}
  states:  # the report marks every other setting as our choice
    scenario.type: g168
    scenario.model: 1
    methods.rls.type: rls
    methods.rls.forgetting: 1
    methods.sss.type: subset
    methods.sss.forgetting: 1
    methods.sss.zeros: 36
    methods.table1.type: conceptual_lasso
    methods.table1.forgetting: 1
    methods.table1.fraction: 0.85

seed: 1        # our choice
runs: 500      # our choice: as in the paper's first experiment
samples: 1000  # our choice
scenario:
  type: g168
  model: 1              # the paper's
  pole: 0.9             # our choice: the usual stand-in for speech. The first verdict depends on it
  noise_variance: 1e-3  # our choice
methods:  # delta, the start of the correlation matrix, is our choice throughout
  # The paper's three.
  rls: {type: rls, delta: 0.01, label: RLS}
  sss: {type: subset, zeros: 36, delta: 0.01, label: "Subset selection, {zeros} zeros"}
  table1: {type: conceptual_lasso, fraction: 0.85, delta: 0.01, label: The paper's LASSO}
  # Our choice: the exact solution of the paper's eq. 10, and subset selection with as many zeros as table1 has.
  lasso: {type: lasso, fraction: 0.85, delta: 0.01, label: The exact LASSO}
  sss_matched: {type: subset, zeros: 21, delta: 0.01, label: "Subset selection, {zeros} zeros"}

# The values are the paper's, and the tolerances our choice.
claims:
  - says: The LASSO has a lower MSE than subset selection with the printed number of zeros.
    headline: true
    type: below
    metric: mse_db
    method: table1
    than: sss
  - says: The LASSO zeroes about 36 weights.
    headline: true
    printed: true
    type: near
    metric: zeros
    method: table1
    value: 36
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
  - says: Both put their zeros on taps of low energy.
    type: near
    metric: zeroed_energy
    method: [table1, sss]
    value: 0
    tolerance: 0.05
  - says: Table I solves the LASSO, so it has as many zeros as the exact solution.
    type: near
    metric: zeros
    method: table1
    to: lasso
    tolerance: 1
