# Every setting that the adaptive-filter paper leaves open in its first experiment, swept together.
# The values are our choice, by what the authors plausibly did, and were fixed before the sweep was first run.
# The first value of each axis is that of faulty_sensors.
extends: faulty_sensors
title: Faulty sensors, over the paper's readings
about: >-
  The paper does not state what its sensors read, what a faulty one does, the noise, the length of a run, how RLS
  starts, or what counts as a zero.
  A reading is one choice of all of them.
runs: 40  # few, so that many readings can be run; a reading whose interval is too wide is undecided
methods:
  sss_matched: {zeros: {match: table1}}  # at each sample, as many zeros as the paper's LASSO has
sweep:
  scenario.fault_model:
    - driving  # the plant is driven by the readings that the filter sees, the simplest to program
    - ignored  # the plant is 0 at the faulty sensors, so that their weights should be zeroed
    - masking  # the true signals drive the plant, and the filter sees noise in their place: "samples are missing"
  scenario.fault_variance:
    - 1e-3  # "only noise", at the level of the measurement noise
    - 1     # white noise as strong as a sound reading
  scenario.correlation:
    - 0     # independent sensors
    - 0.5   # neighbours that are somewhat alike
    - 0.9   # the collinearity that the paper's introduction speaks of
    - 0.99  # an array whose sensors see nearly the same signal
  scenario.gains:
    - equal    # every sound sensor has variance 1
    - uniform  # "50 different sensors", each with a gain drawn from U(0, 1)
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
  sample: 120
  curves: false
  include:
    Our main settings: {}
    Correlated sensors of unequal gain, with faults that the plant ignores:
      searched: true  # one of 18 readings that were tried for the count of 15
      at: {scenario.correlation: 0.9, scenario.gains: uniform, scenario.fault_model: ignored, samples: 500}
    Very highly correlated sensors of unequal gain, with faults that the plant ignores:
      searched: true
      at: {scenario.correlation: 0.99, scenario.gains: uniform, scenario.fault_model: ignored, samples: 500}
  names:
    scenario.fault_model: the fault model
    scenario.fault_variance: a faulty reading's variance
    scenario.correlation: the sensors' correlation
    scenario.gains: the sensors' gain
    scenario.noise_variance: the noise variance
    samples: the number of samples
    methods.table1.delta: delta
    zero_threshold: the threshold for a zero
  value_names:
    scenario.gains: [equal, unequal]
