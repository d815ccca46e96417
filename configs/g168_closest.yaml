# The best of g168_readings. It was chosen for its match, so it is no evidence of what the authors ran.
extends: g168_echo
title: G.168 echo path, the closest reading
about: >-
  A search among the readings found this one closest to the paper. The input is white, the noise has variance 0.1, RLS
  starts from the identity matrix, and every weight within 0.01 of 0 counts as a zero.
paper: {closest: true}
seed: 2  # other draws than those of the search
runs: 100
scenario: {pole: 0, noise_variance: 0.1}
zero_threshold: 0.01
methods:
  rls: {delta: 1}
  sss: {delta: 1}
  table1: {delta: 1}
  lasso: {delta: 1}
  sss_matched: {zeros: {match: table1}, delta: 1, label: "Subset selection, as many zeros"}
figures:
  learning_curves: {smooth: 20}  # the curves lie closer together than their noise
