"""Lessons: their format, their files, and playing one. They know no Qt."""
