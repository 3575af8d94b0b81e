"""Why some draws cannot be trusted: a module for each cause, and `diagnose`, which weighs them."""
