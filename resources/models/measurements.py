"""Measurements, in Python: the mean and spread of a few made-up readings."""

import numpy as np

readings = np.array([9.6, 10.4, 10.1, 11.2, 9.1, 10.7, 9.9, 10.5])

parameters = ["mu", "sigma"]
bounds = {"sigma": (0, None)}


def log_density(x: np.ndarray) -> float:
    """A normal likelihood, with mu ~ normal(0, 20) and sigma ~ exponential(1)."""
    mu, sigma = x
    z = (readings - mu) / sigma
    return -0.5 * (z @ z) - len(z) * np.log(sigma) - 0.5 * (mu / 20) ** 2 - sigma


def gradient(x: np.ndarray) -> list[float]:
    """Optional: without it, the gradient is taken by central differences."""
    mu, sigma = x
    z = (readings - mu) / sigma
    return [z.sum() / sigma - mu / 20**2, (z @ z - len(z)) / sigma - 1]
