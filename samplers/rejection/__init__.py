"""Rejection."""
