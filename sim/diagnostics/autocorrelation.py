"""Autocorrelation, and the poster's estimate of the integrated autocorrelation time."""

import math

import numpy as np

from samplers.core.records import Array

_PIECE = 2048  # of a dot product: it stays in the cache, and BLAS starts no threads for it
_NEAR_LAGS = 12  # as many as a chain that mixes well needs, and cheaper than a transform


def autocorrelation(draws: Array) -> Array:
    """At every lag along the last axis, with divisor N. It is NaN for a chain that never moved."""
    length = draws.shape[-1]
    shifted = draws - draws[..., :1]  # so that a constant chain centres to exactly zero
    spectrum = np.fft.rfft(shifted - shifted.mean(axis=-1, keepdims=True), 2 * length)
    covariances = np.fft.irfft(spectrum.real**2 + spectrum.imag**2, 2 * length)[..., :length]
    with np.errstate(invalid="ignore"):
        return covariances / covariances[..., :1]


def near_products(rows: Array, means: Array, first: int = 0, lags: int = _NEAR_LAGS) -> Array:
    """Σ (xᵢ − x̄)(xᵢ₊ₖ − x̄) for a few lags k from `first`, with a row for each of `rows`."""
    count, length = rows.shape
    pieces = -(-length // _PIECE)
    piece = -(-length // pieces)
    padded = np.zeros((count, pieces * piece + first + lags))
    np.subtract(rows, means[:, None], out=padded[:, :length])
    row, step = padded.strides
    shape, strides = (count, pieces, first + lags, piece), (row, piece * step, step, step)
    lagged = np.ndarray(shape, float, padded, 0, strides)
    return np.vecdot(lagged[:, :, :1], lagged[:, :, first:]).sum(axis=1)


def poster_iact(draws: Array) -> Array:
    """1 + 2 Σ ρ̂ₖ along the last axis, up to but not including the first lag with ρ̂ₖ ≤ 0."""
    rows = draws.reshape(-1, draws.shape[-1])
    shifted = rows - rows[:, :1]
    products = near_products(shifted, shifted.mean(axis=-1))
    with np.errstate(invalid="ignore"):
        near = products / products[:, :1]
    times, slow = _summed(near), (near > 0).all(axis=-1)
    if slow.any():
        times[slow] = _summed(autocorrelation(rows[slow]))
    return times.reshape(draws.shape[:-1])


def _summed(correlations: Array) -> Array:
    lags = correlations[:, 1:]
    counted = np.logical_and.accumulate(lags > 0, axis=-1)
    total = 1 + 2 * np.where(counted, lags, 0.0).sum(axis=-1)
    return np.where(np.isnan(correlations[:, 0]), math.nan, total)
