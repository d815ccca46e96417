"""The lasso of a stream of samples, with no RLS beside it."""
