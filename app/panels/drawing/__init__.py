"""Plots, and the canvas that panels and samplers draw on."""
