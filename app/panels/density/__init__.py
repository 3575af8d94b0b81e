"""The density, with the draws and the transition in hand upon it."""
