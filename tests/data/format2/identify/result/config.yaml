kind: identification
name: log
title: The response in log.csv
about: ''
paper: null
based_on: null
seed: 1
sweep: {}
sweep_options:
  sample: null
  include: {}
  curves: true
  readings: false
  names: {}
  value_names: {}
input: ../log.csv
output: null
taps: null
channel: null
output_channel: null
rate: null
decimal: null
encoding: null
methods:
  nlms: {type: nlms, step: 0.5, delta: auto}
skip_if_slow: []
claims: []
