"""Several parameters against each other, with divergences marked."""
