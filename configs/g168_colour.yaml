# Does a verdict on the echo path depend on the input?
extends: g168_echo
title: G.168, by input colour
about: The paper does not say what the input is. A pole of 0 is white noise.
runs: 100  # our choice, as are the swept values
methods:
  sss_matched: {zeros: {match: table1}}  # at each sample, as many zeros as the paper's LASSO has
sweep:
  scenario.pole: [0, 0.5, 0.7, 0.9, 0.95]
sweep_options:
  names: {scenario.pole: the input's pole}
