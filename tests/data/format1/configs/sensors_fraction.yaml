# Does a verdict on the faulty sensors depend on the fraction?
extends: faulty_sensors
title: Faulty sensors, by fraction
about: The paper fixes the fraction at 0.8. Here sss_matched follows the count of zeros that table1 has at each value.
runs: 100  # our choice, as are the swept values
sweep:
  methods.table1.fraction, methods.lasso.fraction, methods.sss_matched.zeros:
    [[0.5, 0.5, 17], [0.6, 0.6, 13], [0.7, 0.7, 10], [0.8, 0.8, 8], [0.9, 0.9, 4]]
