"""Autocorrelation, and the poster's estimate of the integrated autocorrelation time."""

import math

import numpy as np

from samplers.core.records import Array


def autocorrelation(draws: Array) -> Array:
    """At every lag along the last axis, with divisor N. It is NaN for a chain that never moved."""
    length = draws.shape[-1]
    shifted = draws - draws[..., :1]  # so that a constant chain centres to exactly zero
    spectrum = np.fft.rfft(shifted - shifted.mean(axis=-1, keepdims=True), 2 * length)
    covariances = np.fft.irfft(spectrum.real**2 + spectrum.imag**2, 2 * length)[..., :length]
    with np.errstate(invalid="ignore"):
        return covariances / covariances[..., :1]


def poster_iact(draws: Array) -> Array:
    """1 + 2 Σ ρ̂ₖ along the last axis, up to but not including the first lag with ρ̂ₖ ≤ 0."""
    correlations = autocorrelation(draws)
    lags = correlations[..., 1:]
    counted = np.logical_and.accumulate(lags > 0, axis=-1)
    total = 1 + 2 * np.where(counted, lags, 0.0).sum(axis=-1)
    return np.where(np.isnan(correlations[..., 0]), math.nan, total)
