kind: identification
name: in
title: The response from in.csv to out.csv
about: ''
paper: null
based_on: null
seed: 1
sweep: {}
input: ../../in.csv
output: ../../out.csv
taps: 4
channel: null
output_channel: null
methods:
  rls: {type: rls, delta: 0.01, forgetting: 1.0}
  lasso: {type: lasso, delta: 0.01, forgetting: 1.0}
  nlms: {type: nlms, step: 0.5, delta: 4.0}
claims: []
