"""A Stan program as a target."""

import math
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from samplers.core.records import Array
from sim.models import pointer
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
    sampled = tuple(_label(name, declared[_variable(name)], data) for name in free)
    reporter = _Reporter(program, text, data)
    coordinates = _coordinates(program.names[: program.declared], free, declared)
    own = program.names[: program.declared]
    bounds = np.array([_limits(name, declared[_variable(name)], data) for name in own])
    transform = Transform(
        to_reported=lambda positions: reporter.report(positions, Generator(0)),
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
        transform=transform,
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


def _limits(name: str, each: Declaration, data: dict[str, Any]) -> tuple[float, float]:
    """Of one element, where they are plain numbers or data. NaN for any other expression."""

    def known(written: str) -> float:
        value = np.array(data.get(written, written))
        at = tuple(int(index) - 1 for index in name.split(".")[1:]) if value.ndim else ()
        try:
            return float(value[at])
        except (ValueError, IndexError):
            return math.nan

    return known(each.limits.get("lower", "-Infinity")), known(each.limits.get("upper", "Infinity"))


def _label(name: str, each: Declaration, data: dict[str, Any]) -> str:
    limits, name = _limits(name, each, data), _bracketed(name)
    if each.limits.keys() & {"offset", "multiplier"}:
        return f"standardised {name}"
    if each.kind not in _ELEMENTWISE or np.isnan(limits).any():
        return f"unconstrained {name}"
    return sampled_name(name, *(f"{it + 0:g}" if math.isfinite(it) else None for it in limits))
