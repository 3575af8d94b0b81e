"""The study windows and their figures."""
