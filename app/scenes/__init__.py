"""Scenes: their format, their files, and restoring one. They know no Qt."""
