"""A Stan program as a target."""

import math
import re
from collections.abc import Callable
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from samplers.core.records import Array
from sim.models import pointer
from sim.models.bounds import Bounds
from sim.models.errors import ModelError, check_size
from sim.models.labels import sampled_name
from sim.models.source import Source
from sim.models.stan import runtime
from sim.models.stan.data import conformed, shape_of
from sim.models.stan.errors import located, plain
from sim.models.stan.runtime import Generator, Program, StanError
from sim.models.stan.text import Declaration, StanText
from sim.targets.target import PointFunction, Target, Transform

_ELEMENTWISE = ("real", "vector", "row_vector", "matrix")
_AFTER_PARAMETERS = ("transformed parameters", "model", "generated quantities")
_FAR = 1e4  # where the transforms have reached their bounds


def build(source: Source) -> Target:
    text, data = source.stan_text(), {}
    try:
        runtime.compiled(text.text)  # mistakes in the program come before those in its data
        data = conformed(source, text)
        _refuse_huge(text, data)
        printed = runtime.collect_prints()
        program = Program(text.text, data)
    except StanError as error:
        raise located(error, text, data) from None
    check_size(len(program.free_names), source.file)

    declared = {each.name: each for each in text.declarations("parameters")}
    free = _in_sampled_order(program.free_names, declared)
    names = tuple(map(_bracketed, program.names))
    sampled = tuple(_label(name, declared[_variable(name)]) for name in free)
    reporter = _Reporter(program, text, data)
    coordinates = _coordinates(program.names[: program.declared], free, declared)
    bounds = _bounds(program, declared, reporter.shorter)
    transform = Transform(
        to_reported=_shortcut(text, coordinates, bounds)
        or (lambda positions: reporter.report(positions, Generator(0))),
        to_sampled=reporter.to_sampled,
        sampled_parameters=sampled,
        seeded=reporter.seeded if len(names) > program.ungenerated else None,
    )

    def find_fault(point: Array, with_line: bool) -> ModelError | None:
        try:
            program.evaluate(point)
        except StanError as error:
            if with_line:
                return located(error, text, data, point)
            return ModelError(plain(error), source.file)
        return None

    return Target(
        parameters=names,
        log_value=pointer.log_value,
        log_density=pointer.log_density,
        params=program.params(),
        transform=None if sampled == names else transform,
        source=source,
        constants_dropped=True,
        coordinates=coordinates,
        generated=len(names) - program.ungenerated,
        bounds=bounds,
        find_fault=find_fault,
        printed=printed,
    )


def _refuse_huge(text: StanText, data: dict[str, Any]) -> None:
    """Before the runtime sets memory aside for them."""
    plain_ones = [each for each in text.declarations("parameters") if each.kind in _ELEMENTWISE]
    counts = [
        math.prod(shape_of(each, text, data) or [1])
        for each in plain_ones
        if all(size.isdecimal() or size in data for size in (*each.array, *each.sizes))
    ]
    if sum(counts) > 10**6:
        check_size(sum(counts), text.file)


def _shortcut(
    text: StanText, coordinates: tuple[range, ...], bounds: Array
) -> PointFunction | None:
    """Stan takes 2 µs to report any draw, which is longer than a small model takes to make one.
    It need not be asked where there is nothing to report but parameters with fixed bounds."""
    is_plain = all(
        each.kind in _ELEMENTWISE and each.limits.keys() <= {"lower", "upper"}
        for each in text.declarations("parameters")
    )
    derives = text.before("transformed parameters", "generated quantities") != text.text
    if derives or not is_plain or np.isnan(bounds).any():
        return None
    order, constrain = np.array([span.start for span in coordinates]), Bounds(bounds).constrain
    return np.errstate(over="ignore")(lambda positions: constrain(np.take(positions, order, -1)))


class _Reporter:
    """From sampled points to all that the program reports, and back."""

    def __init__(self, program: Program, text: StanText, data: dict[str, Any]) -> None:
        self._program, self._text, self._data = program, text, data
        self._has_warned = False
        self.shorter = cache(lambda *blocks: Program(text.before(*blocks), data))

    def seeded(self, seed: int) -> PointFunction:
        generator = Generator(seed)
        return lambda positions: self.report(positions, generator, warn=True)

    def report(self, positions: Array, generator: Generator, warn: bool = False) -> Array:
        """Where a block fails its values are NaN, as in Stan, and the earlier blocks' remain."""
        program = self._program
        rows = np.array(positions, dtype=float, order="C").reshape(-1, len(program.free_names))
        out, failed = program.constrain(rows, generator)
        for blocks in (_AFTER_PARAMETERS[1:], _AFTER_PARAMETERS):
            if failed.any():
                if warn and not self._has_warned:
                    self._warn(rows[failed][0])
                values, failed_again = self.shorter(*blocks).constrain(rows[failed], generator)
                out[failed, : values.shape[1]] = values
                failed[failed] = failed_again
        return out.reshape(*np.shape(positions)[:-1], len(program.names))

    def _warn(self, point: Array) -> None:
        self._has_warned, reason = True, ""
        try:
            self._program.check_constrains(point, Generator(0))
        except StanError as error:
            reason = f" {located(error, self._text, self._data, point)}"
        what = "Generated quantities failed at some iterations, perhaps only in warm-up"
        runtime.say(f"{what}, and are NaN there.{reason}")

    def to_sampled(self, positions: Array) -> Array:
        """Only the declared parameters are read. NaN where they break a constraint."""

        def one(values: Array) -> Array:
            try:
                return self._program.unconstrain(values[: self._program.declared])
            except StanError:
                return np.full(len(self._program.free_names), np.nan)

        return np.apply_along_axis(one, -1, positions)


def _variable(name: str) -> str:
    return name.partition(".")[0]


def _bracketed(name: str) -> str:
    variable, *indices = name.split(".")
    return f"{variable}[{','.join(indices)}]" if indices else variable


def _in_sampled_order(names: list[str], declared: dict[str, Declaration]) -> list[str]:
    """BridgeStan lists every variable's names with the first index fastest, but in a sampled
    point an array's elements follow one another whole, with its last index fastest."""

    def place(name: str) -> list[int]:
        indices = [int(index) for index in name.split(".")[1:]]
        depth = len(declared[_variable(name)].array)
        return indices[:depth] + indices[depth:][::-1]

    return [name for _, group in groupby(names, _variable) for name in sorted(group, key=place)]


def _label(name: str, declaration: Declaration) -> str:
    limits, name = declaration.limits, _bracketed(name)
    if declaration.kind not in _ELEMENTWISE:
        return f"unconstrained {name}"
    if limits.keys() & {"offset", "multiplier"}:
        return f"standardised {name}"
    lower, upper = (_tidied(limits.get(side)) for side in ("lower", "upper"))
    return sampled_name(name, lower, upper)


def _tidied(bound: str | None) -> str | None:
    if bound is None or "_infinity" in bound:
        return None
    return re.sub(r"^(-?\d+)\.0*$", r"\1", " ".join(bound.split()))


def _coordinates(
    reported: list[str], free: list[str], declared: dict[str, Declaration]
) -> tuple[range, ...]:
    def group(name: str) -> str:
        each = declared[_variable(name)]
        is_alone = each.kind in _ELEMENTWISE
        return name if is_alone else ".".join(name.split(".")[: 1 + len(each.array)])

    spans: dict[str, range] = {}
    for at, name in enumerate(map(group, free)):
        spans[name] = range(spans[name].start if name in spans else at, at + 1)
    return tuple(spans.get(group(name), range(0)) for name in reported)


def _bounds(
    program: Program, declared: dict[str, Declaration], shorter: Callable[..., Program]
) -> Array:
    """Stan works each one out, as the limit of its transform. NaN if it moves with a parameter."""
    bounds = np.tile([-np.inf, np.inf], (program.declared, 1))
    variables = np.array([_variable(name) for name in program.names[: program.declared]])
    ends = None
    for each in declared.values():
        rows = variables == each.name
        if each.kind in ("simplex", "positive_ordered"):
            bounds[rows] = 0.0, 1.0 if each.kind == "simplex" else np.inf
        for side, word in enumerate(("lower", "upper")):
            if word not in each.limits:
                continue
            if ends is None:
                is_bounded = [
                    bool(declared[_variable(name)].limits.keys() & {"lower", "upper"})
                    for name in program.free_names
                ]
                ends = _ends(shorter(*_AFTER_PARAMETERS), np.array(is_bounded))
            moves = declared.keys() & set(re.findall(r"\w+", each.limits[word]))
            bounds[rows, side] = np.nan if moves else ends[side, rows]
    return bounds


def _ends(program: Program, is_bounded: Array) -> Array:
    points = np.where(is_bounded, [[-_FAR], [_FAR]], 0.5)
    ends = program.constrain(points, Generator(0))[0]
    return np.array([ends.min(axis=0), ends.max(axis=0)])
