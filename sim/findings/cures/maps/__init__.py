"""Cures for Python and PyMC models, whose source is not ours to rewrite: maps of the sampled
space, each with the lines that would make the same change."""
