"""Sick Stan programs, and how well `leapscope diagnose --cured` does on them."""
