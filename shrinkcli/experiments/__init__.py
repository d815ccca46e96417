"""One file for each kind of experiment, and what runs and stores them. Returns data and draws nothing."""
