"""Bounded parameters, sampled as Stan samples them: by a log for one bound, a logit for two."""

import math

import numpy as np

from samplers.core.records import Array


def sampled_name(name: str, low: float, high: float) -> str:
    """Of the coordinate that is sampled in place of a parameter with these bounds."""
    if math.isfinite(low) and math.isfinite(high):
        return f"logit {name}" if (low, high) == (0, 1) else f"scaled logit {name}"
    if math.isfinite(high):
        return f"log({high:g} − {name})" if high else f"log(−{name})"
    if not math.isfinite(low):
        return name
    if low < 0:
        return f"log({name} + {-low:g})"
    return f"log({name} − {low:g})" if low else f"log {name}"


class Bounds:
    """Points may have any number of leading axes. Callers silence NumPy's overflow warnings."""

    def __init__(self, limits: Array) -> None:
        self._low, self._high = limits.T
        has_low, has_high = np.isfinite(limits.T)
        self._one = np.flatnonzero(has_low ^ has_high)
        self._edge = np.where(has_low, self._low, self._high)[self._one]
        self._sign = np.where(has_low, 1.0, -1.0)[self._one]
        self._two = np.flatnonzero(has_low & has_high)
        self._floor, self._width = self._low[self._two], (self._high - self._low)[self._two]
        self._log_widths = float(np.log(self._width).sum())
        self.any = bool(len(self._one) or len(self._two))

    def names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(sampled_name, names, self._low, self._high))

    def constrain(self, points: Array) -> Array:
        values = np.array(points, dtype=float)
        across = values.T  # indexing the first axis is the quickest
        if len(self._one):
            across[self._one] = (self._edge + self._sign * np.exp(across[self._one].T)).T
        if len(self._two):
            across[self._two] = (self._floor + self._width / (1 + np.exp(-across[self._two].T))).T
        return values

    def unconstrain(self, values: Array) -> Array:
        points = np.array(values, dtype=float)
        points[..., self._one] = np.log(self._sign * (points[..., self._one] - self._edge))
        shares = (points[..., self._two] - self._floor) / self._width
        points[..., self._two] = np.log(shares) - np.log1p(-shares)
        return points

    def hold(self, values: Array) -> bool:
        """Far out, rounding puts a value on its bound, or at infinity."""
        return bool(((self._low < values) & (values < self._high)).all())

    def log_jacobian(self, point: Array) -> float:
        total = point[self._one].sum()
        if len(self._two):
            sizes = np.abs(point[self._two])
            total += self._log_widths - (sizes + 2 * np.log1p(np.exp(-sizes))).sum()
        return float(total)

    def pull_back(self, point: Array, gradient: Array) -> Array:
        """A gradient in the bounded values as one at `point`, with the Jacobian's added."""
        gradient = gradient.copy()
        if len(self._one):
            gradient[self._one] = gradient[self._one] * self._sign * np.exp(point[self._one]) + 1
        if len(self._two):
            half = point[self._two] / 2
            slope = self._width / (2 * np.cosh(half)) ** 2
            gradient[self._two] = gradient[self._two] * slope - np.tanh(half)
        return gradient
