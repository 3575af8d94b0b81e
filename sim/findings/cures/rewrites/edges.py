"""Where a program's density ends, found by bisection in the runtime, and named in its own terms."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from sim.findings.cures.rewrites.formulas import Mask, data_of, formula_for, is_alike, terms_for
from sim.findings.cures.survey import Survey
from sim.findings.cures.text.code import Unfit, headed
from sim.findings.cures.text.draft import ELEMENTWISE, Draft
from sim.models.stan.runtime import StanError
from sim.posterior import spread

_POINTS, _MOST_ELEMENTS = 6, 60
_NEAR = 6.0  # sds from the draws, within which paths run into an edge
_FURTHEST = 1e6  # sds, or Stan's starts, whichever is further
_SIDES = {"lower": -1, "upper": 1}


class Edge(NamedTuple):
    name: str
    side: str
    code: str  # or "ordered"
    is_near: bool
    setup: str = ""  # transformed data that `code` needs


class Finder:
    def __init__(self, draft: Draft, survey: Survey) -> None:
        self.draft, self.survey, self.program = draft, survey, draft.program
        self.rows = survey.spaced(_POINTS)
        self.declared = survey.target.reported(survey.points[self.rows])[:, : self.program.declared]

    def edges(self) -> Iterator[Edge]:
        for name in filter(self.survey.has, self.draft.parameters):
            kind = self.draft.parameters[name].type
            if kind.kind in ELEMENTWISE and kind.limits.keys() <= _SIDES.keys():
                for side in _SIDES:
                    yield from self._edge(name, side)

    def _edge(self, name: str, side: str) -> Iterator[Edge]:
        columns, draws = self.survey.columns(name).ravel().tolist(), self.survey.values(name)
        draws = draws.reshape(len(draws), -1)
        sds = np.maximum(spread(draws), 1e-3 * np.abs(draws).mean(axis=0))
        steps = _SIDES[side] * sds
        tried = np.unique(np.linspace(0, len(columns) - 1, _MOST_ELEMENTS).astype(int))
        outer = (self._end(self.declared[0], columns[at], steps[at]) for at in (0, -1))
        if len(tried) > 2 and all(map(math.isnan, outer)):
            return
        ends = np.full((len(self.rows), len(columns)), np.nan)
        for row, values in enumerate(self.declared):
            ends[row, tried] = [self._end(values, columns[at], steps[at]) for at in tried]
        if np.isnan(ends).all():
            return
        is_near = bool(np.nanmin(np.abs(ends - draws[self.rows]) / sds) < _NEAR)
        code, setup = self._named(name, ends, draws[self.rows], is_near)
        if code:
            yield Edge(name, side, code, is_near, setup)

    def _state(self, values: Array, column: int, value: float) -> int:
        """1 if there is density, 0 if there is none, and −1 outside the declared bounds."""
        values = values.copy()
        values[column] = value
        try:
            point = self.program.unconstrain(values)
        except StanError:
            return -1
        if not np.isfinite(point).all():
            return -1
        return int(math.isfinite(self.survey.target.log_value(point, self.survey.target.params)))

    def _end(self, values: Array, column: int, step: float) -> float:
        """NaN if the density goes on as far as the declaration allows."""
        inside, furthest = values[column], _FURTHEST * abs(step) + 2 * abs(values[column]) + 2
        while (state := self._state(values, column, inside + step)) == 1:
            inside, step = inside + step, 3 * step
            if abs(step) > furthest:
                return math.nan
        outside, crossed = inside + step, state == 0
        for _ in range(70):
            middle = (inside + outside) / 2
            if (state := self._state(values, column, middle)) == 1:
                inside = middle
            else:
                outside = middle
                crossed |= state == 0 and abs(outside - inside) > 1e-9 * (abs(step) + abs(inside))
        return inside if crossed else math.nan

    @cached_property
    def data(self) -> dict[str, Array]:
        return data_of(self.draft)

    def _named(self, name: str, ends: Array, own: Array, is_near: bool) -> tuple[str, str]:
        """The bound's code, and any transformed data that it needs."""
        if own.shape[1] > 1:
            for neighbours, edges in ((own[:, :-1], ends[:, 1:]), (own[:, 1:], ends[:, :-1])):
                if is_alike(neighbours, edges).all() and len(self.draft.shape(name)) == 1:
                    return "ordered", ""
        rows, known = (np.asarray(np.isfinite(ends).any(axis=each)) for each in (1, 0))
        common = np.nanmedian(ends[rows], axis=1)
        if is_alike(
            np.nan_to_num(ends[rows] - common[:, None]) + common[:, None], common[:, None]
        ).all():
            return self._formula(name, common, rows, is_near), ""
        each = np.nanmedian(ends[:, known], axis=0)
        return (
            self._by_element(name, each, known)
            if is_alike(ends[:, known], each).all()
            else ("", "")
        )

    def _formula(self, name: str, ends: Array, rows: Mask, is_near: bool) -> str:
        """A far edge is most often only an overflow, so little is spent on it."""
        others = [it for it in self.draft.parameters if it != name and self.survey.has(it)]
        is_constant = len(ends) > 1 and is_alike(ends, ends[0])
        values = {it: self.survey.values(it)[self.rows[rows]] for it in others if not is_constant}
        if not is_constant and len(ends) < 3:
            return ""
        return formula_for(ends, terms_for(self.draft, self.data, values, len(ends)), is_near)

    def _by_element(self, name: str, ends: Array, known: Mask) -> tuple[str, str]:
        """Each element's own datum, or the least or greatest in its group."""
        kind = self.draft.parameters[name].type
        vectors = {other: each for other, each in self.data.items() if np.ndim(each) == 1}
        convert = {"vector": "to_vector", "row_vector": "to_row_vector"}.get(
            kind.kind, "to_array_1d"
        )
        for other, values in vectors.items():
            if len(values) == len(known) and is_alike(values[known], ends):
                is_same = self.draft.constants[other].type.kind == kind.kind
                return other if is_same else f"{convert}({other})", ""
            for index, groups in vectors.items():
                with suppress(Unfit):
                    return self._by_group(name, ends, known, (other, values), (index, groups))
        return "", ""

    def _by_group(
        self,
        name: str,
        ends: Array,
        known: Mask,
        data: tuple[str, Array],
        index: tuple[str, Array],
    ) -> tuple[str, str]:
        (other, values), (groups, members), draft = data, index, self.draft
        if len(members) != len(values) or set(members) != set(range(1, len(known) + 1)):
            raise Unfit
        for pick, far in ((np.min, "max"), (np.max, "min")):
            if is_alike(
                np.array([pick(values[members == at + 1]) for at in np.flatnonzero(known)]), ends
            ):
                bound, (at,), kind = (
                    draft.fresh(f"{name}_bound"),
                    draft.counters(1),
                    draft.parameters[name].type,
                )
                own = f"{bound}[{groups}[{at}]]"
                fill = "rep_array" if kind.array else f"rep_{kind.kind}"
                filled = f"{fill}({far}({other}), {draft.shape(name)[0]})"
                start = f"{draft.type_text(kind)} {bound} = {filled};"
                step = f"{own} = f{pick.__name__}({own}, {other}[{at}]);"
                return bound, f"{start}\n{headed(f'for ({at} in 1:size({other}))', [step])}"
        raise Unfit
