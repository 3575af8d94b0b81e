"""The user's own models as targets: Stan programs, Python functions and PyMC models."""
