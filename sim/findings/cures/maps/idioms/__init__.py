"""A change of variables as lines to write, in a Python file or in PyMC."""
