"""Checks the compiled formula against mpmath, whose numbers neither overflow nor underflow."""

import math
import operator
from typing import Any

import mpmath
import numpy as np

from samplers.core.records import Array
from sim.targets.formula.tape import Tape
from sim.targets.plane.peaks import REACH, plane
from sim.targets.target import PointFunction

_NEGLIGIBLE = 25.0  # in log density, below a typical point's
_MOST_ERROR = 0.01  # in log density
_DIGITS = (50, 500)  # a fault must show at both
# These take mpmath too long if their last operand is huge.
_SLOW = (
    "exp",
    "expm1",
    "power",
    "sinh",
    "cosh",
    "tanh",
    "sin",
    "cos",
    "tan",
    "erf",
    "erfc",
    "gamma",
)
_RAYS, _SCATTERED = 12, 24
_DISTANCES = np.array([1e12, 1e14])
_ANGLES = (np.arange(16) + 0.37) * np.pi / 8  # off the axes and diagonals, where thin ridges lie
_WAYS = {1: np.array([[-1.0], [1.0]]), 2: np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])}


class Audit:
    def __init__(self, tape: Tape, value: int, log_values: PointFunction) -> None:
        self._tape, self._steps, self._log_values = tape, tape.needed(value), log_values
        self._variables = tape.variables(value)
        self._context = context = mpmath.mp.clone()  # SymPy shares the global one
        self._operations: dict[str, Any] = {
            "add": operator.add,
            "subtract": operator.sub,
            "multiply": operator.mul,
            "chain": operator.mul,
            "divide": operator.truediv,
            "negate": operator.neg,
            "abs": abs,
            "min": min,
            "max": max,
            "log2": lambda a: context.log(a, 2),
            "lgamma": lambda a: context.loggamma(a).real,
        }

    def fault_around(self, typical: Array) -> str:
        """Looks at typical points, just past where the formula stops giving numbers, and beyond."""
        rng, dim = np.random.default_rng(0), typical.shape[1]
        usual = float(np.median(self._log_values(typical)))
        nudged = typical + 1e-6 * (np.ptp(typical, axis=0) + 1e-12) * rng.normal(size=typical.shape)
        inside = np.isfinite(self._log_values(nudged))  # a line such as x = 0 holds no mass
        typical = nudged[inside] if inside.any() else typical
        far = rng.choice([-1, 1], (2000, dim)) * 10 ** rng.normal(1, 2.5, (2000, dim))
        far = typical[0] + far * rng.choice([0, 1, 1], far.shape)
        undefined = far[~np.isfinite(self._log_values(far))]
        pairs = zip(typical[:_RAYS], undefined, strict=False)
        edges = [self._first_undefined(inside, outside) for inside, outside in pairs]
        points = np.vstack([typical[:_RAYS], *edges, undefined[:_SCATTERED]])
        return self.fault_at(points, usual)

    def fault_far_out(self, typical: Array, landmarks: list[Array]) -> str:
        """What is wrong, if there is mass where quadrature does not reach: in a tail that stops
        falling, however far below the peak, or at one of each parameter's distant `landmarks`."""
        centre, dim = typical[0], typical.shape[1]
        for way in _WAYS[dim]:
            ray = centre + _DISTANCES[:, None] * way
            found, least = self._log_values(ray), -(dim + 1e-6) * np.diff(np.log(_DISTANCES))
            if np.isfinite(found[0]) and found[1] - found[0] >= least:
                near, far = (self._exact(point, _DIGITS[1]) for point in ray)
                if far - near >= least:
                    shape = "rises again" if far > near + 1 else "levels off, or falls too slowly,"
                    return f"the density appears improper: it {shape} toward {self._place(ray[0])}"
        points = plane(*map(np.append, landmarks, centre)).reshape(-1, dim)
        floor = float(np.median(self._log_values(typical))) - _NEGLIGIBLE
        distant = points[(np.abs(points) > REACH).any(axis=1) & (self._log_values(points) > floor)]
        if modes := [point for point in distant[:_RAYS] if self._exact(point, _DIGITS[1]) > floor]:
            return f"there is mass near {self._place(modes[0])}, beyond the search"
        return ""

    def fault_at(self, points: Array, usual: float = -math.inf) -> str:
        """What is wrong, if the formula is miscalculated where it is, or seems, near `usual`."""
        for point, found in zip(points, self._log_values(points), strict=True):
            exact = (self._exact(point, digits) for digits in _DIGITS)
            if all(
                max(each, found) > usual - _NEGLIGIBLE
                and abs(each - found) > _MOST_ERROR + 1e-9 * abs(each)
                for each in exact
            ):
                place = self._place(point)
                return (
                    f"the formula's arithmetic overflows or loses its digits near {place}, where "
                    "there may be mass. Rewrite it so that no step is huge or cancels"
                )
        return ""

    def _place(self, point: Array) -> str:
        pairs = zip(self._variables, point, strict=True)
        return ", ".join(f"{'xy'[at]} = {value:.4g}" for at, value in pairs)

    def _first_undefined(self, inside: Array, outside: Array) -> Array:
        for shares in (2.0 ** np.arange(-40, 1), np.linspace(0.5, 1, 65)):
            points = inside + shares[:, None] * (outside - inside)
            outside = points[np.isfinite(self._log_values(points)).argmin()]
        return outside

    def _exact(self, point: Array, digits: int) -> float:
        """NaN where the formula has no real value, or a step is too huge even for mpmath."""
        context = self._context
        context.dps = digits
        results = dict(zip(self._variables, map(context.mpf, point), strict=True))
        for place in self._steps[len(results) :]:
            operation, operands, number = self._tape.entries[place]
            results[place] = self._step(operation, [results[each] for each in operands], number)
            if not isinstance(results[place], context.mpf) or not context.isfinite(results[place]):
                return math.nan
        return float(results[self._steps[-1]])

    def _step(self, operation: str, operands: list[Any], number: float) -> Any:
        if not operands:
            return self._context.mpf(number)
        if operation in _SLOW and abs(operands[-1]) > 1e30:
            return None
        try:
            return (self._operations.get(operation) or getattr(self._context, operation))(*operands)
        except (ArithmeticError, ValueError):
            return None
