"""A simulated rail platform for `duskwatch demo`."""
