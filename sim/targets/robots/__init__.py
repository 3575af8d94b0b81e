"""Posteriors over a robot controller's gains."""
