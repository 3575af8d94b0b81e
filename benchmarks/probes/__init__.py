"""Measurements of the window that each need a process of their own. Each prints a JSON list."""
