"""Grading a student's sampler: whether it keeps exact draws exact, and how efficient it is."""
