# Does a verdict on the faulty sensors depend on what a fault is?
extends: faulty_sensors
title: Faulty sensors, by fault model
about: The paper says only that a faulty sensor reads noise, not how loud it is or what drives the plant.
runs: 100  # our choice, as are the swept values
methods:
  sss_matched: {zeros: {match: table1}}  # at each sample, as many zeros as the paper's LASSO has
sweep:
  # driving: the faulty readings drive the plant. ignored: the plant is 0 there.
  # masking: the true signals drive the plant, and the filter sees noise in their place.
  scenario.fault_model: [driving, ignored, masking]
  scenario.fault_variance: [1e-3, 1]
sweep_options:
  names: {scenario.fault_model: the fault model, scenario.fault_variance: a faulty reading's variance}
