"""A log density typed by the user: parsed, differentiated and compiled, but never executed."""
