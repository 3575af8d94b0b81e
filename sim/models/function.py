"""A Python log density as a target, with optional bounds and gradient."""

import inspect
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral

import numpy as np

from samplers.core.records import Array
from sim.models import pointer
from sim.models.bounds import Bounds
from sim.models.callback import Callbacks
from sim.models.errors import ModelError, check_size
from sim.models.source import Source
from sim.targets.target import Target, Transform

_STEP = np.finfo(float).eps ** (1 / 3)  # balances rounding against truncation
Function = Callable[[Array], object]


def build(
    source: Source,
    log_density: Function,
    parameters: object,
    bounds: object = None,
    gradient: Function | None = None,
) -> Target:
    names = _names(parameters, source.file)
    limits = _limits(bounds, names, source.file)
    _check_takes_a_point("log_density", log_density, source.file)
    if gradient is not None:
        _check_takes_a_point("gradient", gradient, source.file)
    space = Bounds(limits)
    density = _Density(log_density, gradient, space, source.file)
    place = source.file, _line_of(log_density, source.file)
    callbacks = Callbacks(density.value, density.value_and_gradient, len(names), *place)
    quietly = np.errstate(all="ignore")
    transform = Transform(quietly(space.constrain), quietly(space.unconstrain), space.names(names))
    differences = (
        f"{source.name} gives no gradient, so it is taken by central differences: "
        f"{2 * len(names) + 1:,} calls of the log density for each one."
    )
    return Target(
        parameters=names,
        log_value=pointer.log_value,
        log_density=pointer.log_density,
        params=callbacks.params(),
        vectorised=callbacks.values,
        transform=transform if space.any else None,
        source=source,
        gradient_notice=differences if gradient is None else "",
        bounds=limits,
        find_fault=callbacks.find_fault,
    )


class _Density:
    """The user's functions, in the sampled space. They are never called outside their bounds."""

    def __init__(
        self, value: Function, gradient: Function | None, space: Bounds, file: str
    ) -> None:
        self._value, self._gradient, self._space, self._file = value, gradient, space, file

    def value(self, point: Array) -> float:
        values = self._space.constrain(point)
        if not self._space.hold(values):
            return -math.inf
        result = self._value(values)
        if not isinstance(result, float):
            result = float(self._numbers(result, 1, self._value, "log_density")[0])
        return result + self._space.log_jacobian(point) if self._space.any else result

    def value_and_gradient(self, point: Array) -> tuple[float, Array]:
        value = self.value(point)
        if not math.isfinite(value):
            return value, np.zeros(len(point))
        if self._gradient is None:
            return value, central_differences(self.value, point)
        result = self._gradient(self._space.constrain(point))
        slopes = self._numbers(result, len(point), self._gradient, "gradient")
        return value, self._space.pull_back(point, slopes)

    def _numbers(self, result: object, count: int, function: Function, role: str) -> Array:
        try:
            numbers = np.asarray(result)
        except ValueError:
            numbers = np.array(None)
        is_real = numbers.dtype.kind in "fiu"
        if is_real and numbers.size == count:
            return numbers.astype(float, copy=False).reshape(count)
        wanted = "one number" if count == 1 else f"{count} numbers, one for each parameter"
        found = f"{numbers.size}" if is_real else " ".join(repr(result).split())[:60]
        cause = f"{role} should return {wanted}, not {found}"
        raise ModelError(cause, self._file, _line_of(function, self._file))


def central_differences(value: Callable[[Array], float], point: Array) -> Array:
    slopes, moved = np.empty(len(point)), point.copy()
    for i, at in enumerate(point.tolist()):
        step = _STEP * max(abs(at), 1.0)
        moved[i] = at + step
        above = value(moved)
        moved[i] = at - step
        slopes[i] = (above - value(moved)) / (2 * step)
        moved[i] = at
    return slopes


def _line_of(function: object, file: str) -> int | None:
    code = getattr(function, "__code__", None)
    return code.co_firstlineno if code and code.co_filename == file else None


def _check_takes_a_point(role: str, function: Function, file: str) -> None:
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        cause = f"{role} should be a function of one argument, the array of parameters"
        raise ModelError(cause, file, _line_of(function, file)) from None
    except ValueError:
        pass  # a compiled function may not tell


class DefinitionError(ModelError):
    """What was given as `name` cannot be used."""

    def __init__(self, name: str, cause: str, file: str) -> None:
        super().__init__(f"{name} {cause}", file)
        self.name = name


def _names(parameters: object, file: str) -> tuple[str, ...]:
    if isinstance(parameters, Integral):
        check_size(int(parameters), file)
        return tuple(f"x[{i + 1}]" for i in range(int(parameters)))
    names: tuple[object, ...] = (None,)
    if isinstance(parameters, Iterable) and not isinstance(parameters, str | set):
        names = tuple(parameters)
    if not all(isinstance(name, str) and name.strip() and name.isprintable() for name in names):
        cause = 'should be a list of names, such as ["mu", "sigma"], or how many there are'
        raise DefinitionError("parameters", cause, file)
    check_size(len(names), file)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DefinitionError("parameters", f"has {repeated[0]} more than once", file)
    return tuple(map(str, names))


def _limits(bounds: object, names: tuple[str, ...], file: str) -> Array:
    """A row of (low, high) for each name. A bound on `theta` holds for every `theta[i]`."""
    limits = np.tile([-np.inf, np.inf], (len(names), 1))
    if bounds is None:
        return limits
    if not isinstance(bounds, Mapping):
        cause = 'should map names to pairs, as {"sigma": (0, None)} does'
        raise DefinitionError("bounds", cause, file)
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(names):
        for key in {name, name.partition("[")[0]}:
            rows.setdefault(key, []).append(row)
    for name, pair in sorted(bounds.items(), key=lambda item: "[" in str(item[0])):
        if name not in rows:
            raise DefinitionError("bounds", f"has {name}, which is not a parameter", file)
        try:
            low, high = pair
            low = -math.inf if low is None else float(low)
            high = math.inf if high is None else float(high)
        except (TypeError, ValueError):
            low = high = math.nan
        if not low < high:
            cause = f"of {name} should be (low, high), with None for no bound, not {pair!r}"
            raise DefinitionError("bounds", cause, file)
        limits[rows[name]] = low, high
    return limits
