"""Where numbers come from: simulated scenarios, bundled data, and users' tables and recordings."""
