"""`kind: identification`: the impulse response between two recordings."""
