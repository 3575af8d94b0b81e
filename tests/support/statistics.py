"""Distances from exact answers, in Monte Carlo errors. None uses the product's own diagnostics."""

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtr

LIMIT = 4.5  # standard errors: a right answer exceeds it about once in 100,000 comparisons
SHARES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
_BATCHES = 100


def errors_from(values, expected):
    """How far the mean of consecutive `values` is from `expected`, by batch means."""
    values = np.ravel(values).astype(float)
    means = values[: len(values) // _BATCHES * _BATCHES].reshape(_BATCHES, -1).mean(axis=1)
    return abs(means.mean() - expected) / (means.std(ddof=1) / np.sqrt(_BATCHES))


def errors_from_moments(values, mean, variance):
    return max(errors_from(values, mean), errors_from((values - mean) ** 2, variance))


def errors_from_quantiles(values, marginal):
    quantiles = marginal.quantile(SHARES)
    return max(errors_from(values < at, share) for at, share in zip(quantiles, SHARES, strict=True))


def errors_from_standard_normal(points):
    """For independent rows of two: the worst of the means, variances, covariance, energy and
    quantile shares, each over its exact standard error."""
    x, y = points.T
    features = [x * y, (x * x + y * y - 2) / 2]
    for column in (x, y):
        features += [column, (column**2 - 1) / np.sqrt(2)]
        levels = ndtr(column)
        features += [((levels < p) - p) / np.sqrt(p * (1 - p)) for p in SHARES]
    return float(np.abs(np.mean(features, axis=1)).max() * np.sqrt(len(points)))


def autoregressive(correlation, shape, seed):
    """Stationary AR(1) chains along the last axis, whose IACT is (1 + ρ) / (1 − ρ)."""
    noise = np.random.default_rng(seed).standard_normal(shape)
    noise[..., 1:] *= np.sqrt(1 - correlation**2)
    return lfilter([1.0], [1.0, -correlation], noise)
