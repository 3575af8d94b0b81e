"""Effective sample size, from Geyer's initial monotone sequence over split chains."""

import math
from collections.abc import Iterator
from itertools import chain

import numpy as np

from samplers.core.records import Array, Records
from sim.diagnostics.autocorrelation import near_products


def mean_ess(quantities: Records) -> list[float]:
    """For each of quantity × chain × draw. Taking several at once saves much on short chains."""
    return [ess for ess, _ in split_ess(split(quantities))]


def tail_ess(draws: Array, rising: Array) -> float:
    """The smaller ESS of the 5% and 95% quantiles. `rising` holds the same draws, sorted."""
    quantiles = np.array([_quantile(rising, share) for share in (0.05, 0.95)])
    return min(mean_ess(draws <= quantiles[:, None, None]))


def split(draws: Records) -> Records:
    """Each chain as two, without the middle draw of an odd number."""
    half, odd = divmod(draws.shape[-1], 2)
    even = np.concatenate([draws[..., :half], draws[..., -half:]], axis=-1) if odd else draws
    return even.reshape(*draws.shape[:-2], -1, half)


def split_ess(halves: Records) -> Iterator[tuple[float, float]]:
    """Each quantity's ESS and R-hat, from the same variances. An sd under 1e-15 counts as 0."""
    (count, chains, length), size = halves.shape, halves[0].size
    halves = halves.astype(float, copy=False)
    means = np.einsum("qcd->qc", halves) / length
    betweens = np.square(means - means.sum(axis=1, keepdims=True) / chains).sum(axis=1) / (
        chains - 1
    )
    products = near_products(halves.reshape(-1, length), means.ravel())
    nearest = products.reshape(count, chains, -1).sum(axis=1) / size
    for at, (near, between) in enumerate(zip(nearest.tolist(), betweens.tolist(), strict=True)):
        within, total = near[0] * length / (length - 1), near[0] + between
        if total < 1e-30:
            yield float(size), math.nan
            continue
        covariances = chain(near[1:], _further(halves[at], means[at], len(near)))
        time = _geyer_time(covariances, within, total, length)
        r_hat = math.sqrt(total / within) if within else math.inf
        yield size / max(time, 1 / math.log10(size)), r_hat


def _geyer_time(covariances: Iterator[float], within: float, variance: float, length: int) -> float:
    """Sum pairs of lags while they stay positive, with no pair above the one before."""
    correlations = (1 - (within - covariance) / variance for covariance in covariances)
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


def _further(halves: Array, means: Array, first: int) -> Iterator[float]:
    """Covariances lag by lag from `first`. Only a slow chain is read as far as the transform."""
    yield from (near_products(halves, means, first, 3 * first).sum(axis=0) / halves.size).tolist()
    length = halves.shape[1]
    # The transform is quick only for a length with small factors.
    unit = 1 << max((2 * length).bit_length() - 4, 0)
    padded = next(unit * k for k in (8, 9, 10, 12, 15, 16) if unit * k >= 2 * length)
    power = np.zeros(padded // 2 + 1)
    for spectrum in np.fft.rfft(halves - means[:, None], padded):
        power += spectrum.real**2 + spectrum.imag**2
    yield from map(float, np.fft.irfft(power, padded)[4 * first : length] / halves.size)


def _quantile(rising: Array, share: float) -> float:
    """Rounded just as NumPy's is, since a draw may lie exactly on it."""
    below, part = divmod((len(rising) - 1) * share, 1)
    low, high = rising[int(below) : int(below) + 2]
    return float(low + (high - low) * part if part < 0.5 else high - (high - low) * (1 - part))
