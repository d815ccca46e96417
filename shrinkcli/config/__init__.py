"""Settings and their checking, YAML, and the registries of methods."""
