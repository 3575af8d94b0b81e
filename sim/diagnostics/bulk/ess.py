"""Effective sample size, from Geyer's initial monotone sequence over split chains."""

import math
from collections.abc import Iterator

import numpy as np

from samplers.core.records import Array, Records
from sim.diagnostics.autocorrelation import near_products


def mean_ess(draws: Records) -> float:
    return split_ess(split(draws))[0]


def tail_ess(draws: Array, rising: Array) -> float:
    """The smaller ESS of the 5% and 95% quantiles. `rising` holds the same draws, sorted."""
    return min(mean_ess(draws <= _quantile(rising, share)) for share in (0.05, 0.95))


def split(draws: Records) -> Records:
    """Each chain as two, without the middle draw of an odd number."""
    half, odd = divmod(draws.shape[1], 2)
    even = np.concatenate([draws[:, :half], draws[:, -half:]], axis=1) if odd else draws
    return even.reshape(-1, half)


def split_ess(halves: Records) -> tuple[float, float]:
    """With R-hat, which comes from the same two variances. An sd under 1e-15 counts as none."""
    (chains, length), size = halves.shape, halves.size
    halves = halves.astype(float, copy=False)
    means = halves.sum(axis=1) / length
    offsets = means - means.sum() / chains
    between, covariances = float(offsets @ offsets) / (chains - 1), _covariances(halves, means)
    variance = next(covariances)
    within, total = variance * length / (length - 1), variance + between
    if total < 1e-30:
        return float(size), math.nan
    correlations = (1 - (within - covariance) / total for covariance in covariances)
    time = max(_geyer_time(correlations, length), 1 / math.log10(size))
    return size / time, math.sqrt(total / within) if within else math.inf


def _geyer_time(correlations: Iterator[float], length: int) -> float:
    """Sum pairs of lags while they stay positive, with no pair above the one before."""
    even, total, least = 1.0, 0.0, math.inf
    pair = even + next(correlations)
    for _ in range((length - 3) // 2):
        if not pair > 0:
            break
        least = min(least, pair)
        total += least
        even = next(correlations)
        pair = even + next(correlations)
    return 2 * total - 1 + (even if pair >= 0 else max(even, 0))


def _covariances(halves: Array, means: Array) -> Iterator[float]:
    """Lag by lag, averaged over the chains. Only a slow chain is read as far as the transform."""
    near = near_products(halves, means).sum(axis=0) / halves.size
    yield from near.tolist()
    length = halves.shape[1]
    further = near_products(halves, means, len(near), 3 * len(near)).sum(axis=0) / halves.size
    yield from further.tolist()
    # The transform is quick only for a length with small factors.
    unit = 1 << max((2 * length).bit_length() - 4, 0)
    padded = next(unit * k for k in (8, 9, 10, 12, 15, 16) if unit * k >= 2 * length)
    power = np.zeros(padded // 2 + 1)
    for spectrum in np.fft.rfft(halves - means[:, None], padded):
        power += spectrum.real**2 + spectrum.imag**2
    yield from map(
        float, np.fft.irfft(power, padded)[len(near) + len(further) : length] / halves.size
    )


def _quantile(rising: Array, share: float) -> float:
    """Rounded just as NumPy's is, since a draw may lie exactly on it."""
    below, part = divmod((len(rising) - 1) * share, 1)
    low, high = rising[int(below) : int(below) + 2]
    return float(low + (high - low) * part if part < 0.5 else high - (high - low) * (1 - part))
