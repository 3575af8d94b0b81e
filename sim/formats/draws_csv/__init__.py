"""Draws as one plain table, with a row for each draw."""
