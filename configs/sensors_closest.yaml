# The best of sensors_readings. It was chosen for its match, so it is no evidence of what the authors ran.
extends: faulty_sensors
title: Faulty sensors, the closest reading
about: >-
  A search among the readings found this one closest to the paper. The sensors are correlated and of unequal gain, the
  plant ignores the faulty ones, and a run has 500 samples.
paper: {closest: true}
seed: 2  # other draws than those of the search
samples: 500
scenario: {fault_model: ignored, correlation: 0.9, gains: uniform}
methods:
  sss_matched: {zeros: {match: table1}, label: "Subset selection, as many zeros"}
