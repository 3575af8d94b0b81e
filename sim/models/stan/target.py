"""A Stan program as a target."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from samplers.core.records import Array
from sim.models import pointer
from sim.models.data import Json
from sim.models.errors import ModelError, check_size
from sim.models.source import Source
from sim.models.stan import runtime
from sim.models.stan.data import conformed
from sim.models.stan.dimensions import axes_of
from sim.models.stan.errors import located, plain
from sim.models.stan.layout import Element, layout
from sim.models.stan.runtime import Generator, Program, StanError
from sim.models.stan.sizes import check_sizes, check_types
from sim.models.stan.text import StanText
from sim.targets.target import PointFunction, Target, Transform

_AFTER_PARAMETERS = ("transformed parameters", "model", "generated quantities")


def build(source: Source) -> Target:
    printed = runtime.collect_prints()
    return replace(target_of(source), printed=printed)


def from_text(text: str, data: Mapping[str, object], file: str = "model.stan") -> Target:
    """Of a program with no includes. No file is read: `file` only names it in messages."""
    return target_of(Source(language="stan", file=file, text=text).with_data(data))


def target_of(source: Source) -> Target:
    """What it prints goes with the prints of the last program that was built."""
    text = source.stan_text()
    declared = text.declarations("parameters")  # first, as it refuses what is nested too deep
    data: dict[str, Json] = {}
    try:
        runtime.compiled(text.text)  # mistakes in the program come before those in its data
        check_types(text)
        data = conformed(source, text)
        check_sizes(text, data)
        program = Program(text.text, data)
    except StanError as error:
        raise located(error, text, data) from None
    check_size(len(program.free_names), source.file)

    def find_fault(point: Array, with_line: bool) -> ModelError | None:
        try:
            program.evaluate(point)
        except StanError as error:
            if with_line:
                return located(error, text, data, point)
            return ModelError(plain(str(error)), source.file)
        return None

    sampled, coordinates, bounds = layout(program, declared, data)
    reporter, generated = _Reporter(program, text, data), len(program.names) - program.ungenerated
    return Target(
        parameters=tuple(str(Element.of(name)) for name in program.names),
        log_value=pointer.log_value,
        log_density=pointer.log_density,
        params=program.params(),
        transform=Transform(
            to_reported=lambda positions: reporter.report(positions, Generator(0)),
            to_sampled=reporter.to_sampled,
            sampled_parameters=sampled,
            seeded=reporter.seeded if generated else None,
        ),
        source=source,
        constants_dropped=True,
        coordinates=coordinates,
        generated=generated,
        bounds=bounds,
        axes=axes_of(text, dict(source.labels or ())),
        find_fault=find_fault,
    )


class _Reporter:
    """From sampled points to all that the program reports, and back."""

    def __init__(self, program: Program, text: StanText, data: dict[str, Json]) -> None:
        self._program, self._text, self._data = program, text, data
        self._has_warned = False
        self._shorter = cache(lambda *blocks: Program(text.before(*blocks), data))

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
                values, failed_again = self._shorter(*blocks).constrain(rows[failed], generator)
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
        program = self._program
        rows = np.reshape(positions, (-1, np.shape(positions)[-1]))[:, : program.declared]
        out = np.full((len(rows), len(program.free_names)), np.nan)
        for at, values in enumerate(rows):
            with suppress(StanError):
                out[at] = program.unconstrain(values)
        return out.reshape(*np.shape(positions)[:-1], len(program.free_names))
