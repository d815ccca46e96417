"""From YAML, or plain data, to a checked experiment."""
