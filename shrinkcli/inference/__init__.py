"""The statistics of `shrink select`."""
