"""How much a set of chains is worth, and whether it can be believed."""
