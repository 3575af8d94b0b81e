"""Warm-up's rounds, after each of which the rungs move so that every swap is as likely to fail."""

import numpy as np
from numpy.typing import NDArray

from samplers.core.jit import inlined
from samplers.core.records import Array


def round_ends(warmup: int) -> NDArray[np.int64]:
    """Of rounds of 2, 4, 8, … scans. The last takes in what is too short to be another."""
    ends = [2**power - 2 for power in range(1, (warmup + 2).bit_length())]
    return np.array([*ends[:-1], warmup] if len(ends) > 1 else [0], np.int64)


@inlined
def _slope(rises: Array, betas: Array, at: int) -> float:
    """Of β against the summed rejections: Fritsch and Butland's, which keeps a cubic monotone."""
    left, right = max(at - 1, 0), min(at, len(rises) - 1)
    before = (betas[left + 1] - betas[left]) / rises[left]
    after = (betas[right + 1] - betas[right]) / rises[right]
    near, far = 2 * rises[right] + rises[left], rises[right] + 2 * rises[left]
    return (near + far) / (near / before + far / after)


@inlined
def place_rungs(rejections: Array, betas: Array, out: Array) -> None:
    """At equal steps of the cumulative rejection rate. The ends stay at 0 and 1."""
    barrier, pair, below = 0.0, 0, 0.0
    for rate in rejections:
        barrier += rate
    for rung in range(1, len(rejections)):
        wanted = barrier * rung / len(rejections)
        while pair + 1 < len(rejections) and below + rejections[pair] < wanted:
            below, pair = below + rejections[pair], pair + 1
        t, rise = (wanted - below) / rejections[pair], betas[pair + 1] - betas[pair]
        bend = (1 - t) * _slope(rejections, betas, pair) - t * _slope(rejections, betas, pair + 1)
        out[rung] = betas[pair] + t * t * (3 - 2 * t) * rise + t * (1 - t) * rejections[pair] * bend
    for rung in range(1, len(rejections)):
        betas[rung] = out[rung]
