"""Where and how the work of an experiment runs."""
