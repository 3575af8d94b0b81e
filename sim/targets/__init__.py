"""The densities that can be sampled."""
