"""Densities with known answers, each of which teaches one thing."""
