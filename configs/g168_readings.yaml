# Every setting that the adaptive-filter paper leaves open in its second experiment, swept together.
# The values are our choice, by what the authors plausibly did, and were fixed before the sweep was first run.
# The first value of each axis is that of g168_echo.
extends: g168_echo
title: G.168 echo path, over the paper's readings
about: >-
  The paper does not state its input, the noise, the length of a run, how RLS starts, or what counts as a zero.
  A reading is one choice of all of them.
runs: 40  # few, so that many readings can be run; a reading whose interval is too wide is undecided
methods:
  sss_matched: {zeros: {match: table1}}  # at each sample, as many zeros as the paper's LASSO has
sweep:
  scenario.pole:
    - 0.9   # the usual stand-in for speech
    - 0     # white noise, the default of any simulation
    - 0.5   # mild colour
    - 0.99  # a very large spread of eigenvalues
    - -0.9  # the same filter as the first with the sign of its coefficient taken the other way
  scenario.noise_variance:
    - 1e-3  # a floor of -30 dB, the commonest in this field's simulations
    - 1e-6  # nearly no noise, as when the point is to show an algorithm's own error
    - 1e-2  # a standard deviation of 0.1
    - 1e-1  # heavy noise, where trading bias for variance, the paper's motive, can pay
  samples:
    - 1000  # over 15 times the taps, so RLS has settled
    - 250   # just past convergence, as a slow MATLAB loop over 500 runs invites
    - 500   # between the two
    - 2000  # a long, flat learning curve
  methods.table1.delta, methods.lasso.delta, methods.sss.delta, methods.sss_matched.delta, methods.rls.delta:
    - [0.01, 0.01, 0.01, 0.01, 0.01]  # small against one sample of power 1
    - [1e-4, 1e-4, 1e-4, 1e-4, 1e-4]  # practically no regularisation
    - [1, 1, 1, 1, 1]                 # the identity matrix, or the input's power, as textbooks start RLS
  zero_threshold:
    - 0     # exactly 0, the only zero that saves a multiplication
    - 1e-3  # Table I leaves rounding errors in place of zeros, so the authors needed some threshold
    - 1e-2  # what looks like 0 in a plot of the weights
sweep_options:
  readings: true
  sample: 90
  curves: false
  include:
    Our main settings: {}
    White input, with every weight below 0.005 counted as a zero:
      searched: true  # on white input the count passes 36 at some threshold from 0.001 to 0.01
      at: {scenario.pole: 0, zero_threshold: 0.005}
  names:
    scenario.pole: the input's pole
    scenario.noise_variance: the noise variance
    samples: the number of samples
    methods.table1.delta: delta
    zero_threshold: the threshold for a zero
