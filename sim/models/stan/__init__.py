"""Stan programs: their text, their data and the runtime that evaluates them."""
