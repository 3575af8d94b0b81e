"""Scenes and exports."""
