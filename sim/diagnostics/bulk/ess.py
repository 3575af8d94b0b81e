"""Effective sample size, from Geyer's initial monotone sequence over split chains."""

import math

import numpy as np

from samplers.core.records import Array, Records
from sim.diagnostics.autocorrelation import near_products


def mean_ess(draws: Records) -> float:
    """The ESS behind the mean. Draws that span less than 1e-15 are taken for a constant."""
    return split_ess(split(draws))


def tail_ess(draws: Array) -> float:
    """The smaller ESS of the 5% and 95% quantiles."""
    rising = np.sort(draws, axis=None)
    return min(mean_ess(draws <= _quantile(rising, share)) for share in (0.05, 0.95))


def _quantile(rising: Array, share: float) -> float:
    """Rounded just as NumPy's is, since a draw may lie exactly on it."""
    below, part = divmod((len(rising) - 1) * share, 1)
    low, high = rising[int(below) : int(below) + 2]
    return float(low + (high - low) * part if part < 0.5 else high - (high - low) * (1 - part))


def split(draws: Records) -> Array:
    half = draws.shape[1] // 2
    return np.concatenate([draws[:, :half], draws[:, -half:]], dtype=float)


def split_ess(halves: Array) -> float:
    (chains, length), size = halves.shape, halves.size
    if halves.max() - halves.min() < 1e-15:
        return float(size)
    means = halves.sum(axis=1) / length
    centred = halves - means[:, None]
    between = float(np.square(means - means.sum() / chains).sum()) / (chains - 1)
    time = _geyer_time(near_products(centred).sum(axis=0) / size, between, length)
    if time is None:
        time = _geyer_time(_lagged_products(centred) / size, between, length)
        assert time is not None
    return size / max(time, 1 / math.log10(size))


def _lagged_products(centred: Array) -> Array:
    """At every lag, summed over the chains."""
    length = centred.shape[1]
    # The transform is quick only for a length with small factors.
    unit = 1 << max((2 * length).bit_length() - 4, 0)
    padded = next(unit * k for k in (8, 9, 10, 12, 15, 16) if unit * k >= 2 * length)
    power = np.zeros(padded // 2 + 1)
    for spectrum in np.fft.rfft(centred, padded):
        power += spectrum.real**2 + spectrum.imag**2
    return np.fft.irfft(power, padded)[:length]


def _geyer_time(covariances: Array, between: float, length: int) -> float | None:
    """The autocorrelation time, from pairs of lags while their sums stay positive, and with no
    sum above the last. It is None if that needs more lags than these."""
    within = covariances[0] * length / (length - 1)
    correlations = 1 - (within - covariances) / (covariances[0] + between)
    correlations[0] = 1
    most = max((length - 3) // 2, 0) + 1
    count = min(most, len(correlations) // 2)
    pairs = correlations[: 2 * count : 2] + correlations[1 : 2 * count : 2]
    last = int((pairs <= 0).argmax())
    if not pairs[last] <= 0:
        if count < most:
            return None
        last = count - 1
    final = correlations[2 * last] if pairs[last] >= 0 else max(correlations[2 * last], 0)
    return float(2 * np.minimum.accumulate(pairs[:last]).sum() - 1 + final)
