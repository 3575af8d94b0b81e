"""A model beside its draws: points of the sampled space, gradients there, and curvature."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array, Metric
from samplers.errors import InputError
from sim.findings.case import Case, spread
from sim.formats.reading.fit import Fit
from sim.run import Run
from sim.targets.target import Target

Place = tuple[int, int]  # a chain and an iteration
_POWER_ITERATIONS, _NUDGE = 12, 1e-4
_MOST_DIFFERENCED = 50  # dimensions, above which a gradient by differences is too dear


class Dynamics(NamedTuple):
    """A chain's leapfrog after warm-up."""

    step_size: float
    metric: Metric


class Geometry:
    """`columns` say where the draws hold each of the target's declared parameters."""

    def __init__(self, case: Case, target: Target, columns: list[int]) -> None:
        self.case, self.target, self._columns = case, target, columns
        self.names = [case.draws.names[at] for at in columns]
        self.rng = np.random.default_rng(0)
        is_dear = target.gradient_notice and target.dim > _MOST_DIFFERENCED
        self.has_gradient = target.log_density is not None and not is_dear
        # For each sampled coordinate, the parameter that it stands for.
        self.owners = self.names[: target.dim]
        if target.coordinates is not None:
            self.owners, taken = list(target.sampled_parameters), set[int]()
            for name, span in zip(self.names, target.coordinates, strict=True):
                if (free := next((at for at in span if at not in taken), None)) is not None:
                    self.owners[free] = name
                    taken.add(free)

    def points(self, places: Sequence[Place]) -> Array:
        """A row is NaN where a fit's rounding has put a draw outside the constraints."""
        draws = self.case.draws
        if isinstance(draws, Run) and draws.target is self.target:
            rows = [draws.space(True).read(c, at, at + 1, slice(None))[0] for c, at in places]
        else:
            read = (draws.read(c, at, at + 1, slice(None))[0, self._columns] for c, at in places)
            rows = [self._sampled(values) for values in read]
        return np.reshape(rows, (len(places), self.target.dim))

    def _sampled(self, values: Array) -> Array:
        point = self.target.sampled(values)
        if np.isfinite(point).all():
            return point
        values = values.copy()  # a file's few digits leave a simplex's sum a little off 1
        spans = self.target.coordinates or ()
        for span in {each for each in spans if len(each)}:
            members = [at for at, each in enumerate(spans) if each == span]
            if len(members) == len(span) + 1 and abs(values[members].sum() - 1) < 1e-4:
                values[members] /= values[members].sum()
        return self.target.sampled(values)

    def spaced(self, count: int) -> list[Place]:
        """About that many kept draws, evenly spread."""
        case, chains = self.case, self.case.draws.chains
        each = min(math.ceil(count / chains), case.stop - case.start)
        iterations = np.linspace(case.start, case.stop - 1, max(each, 0)).astype(int).tolist()
        return [(chain, at) for chain in range(chains) for at in iterations]

    @cached_property
    def typical(self) -> Array:
        """Some kept draws, as chain × draw × coordinate."""
        places, chains = self.spaced(240), self.case.draws.chains
        return self.points(places).reshape(chains, len(places) // chains, self.target.dim)

    @cached_property
    def scales(self) -> Array:
        """Each coordinate's spread within a typical chain; 0 if the chains do not move."""
        each = [rows[np.isfinite(rows).all(axis=1)] for rows in self.typical]
        spreads = [spread(rows) for rows in each if len(rows)]
        return np.median(spreads, axis=0) if spreads else np.zeros(self.target.dim)

    def anywhere(self, count: int) -> Array:
        """Points where the density is positive: kept draws or, with none, wherever chains got."""
        rows, draws = self.typical.reshape(-1, self.target.dim), self.case.draws
        if not len(rows) and isinstance(draws, Run):
            lengths = enumerate(chain.totals.length for chain in draws.each_chain)
            places = [(c, at) for c, n in lengths for at in range(n - 1, -1, -max(n // 8, 1))]
            rows = np.vstack([self.points(places), draws.starts])
        rows = rows[np.isfinite(rows).all(axis=1)]
        rows = rows[self.rng.permutation(len(rows))[:count]]
        return rows[np.isfinite(self.target.log_values(rows))]

    def matches_fit(self) -> bool:
        """Whether the draws' own log densities, if any, are the model's, but for a constant."""
        draws, places = self.case.draws, self.spaced(40)
        if "log_density" not in draws.statistics or len(places) < 10:
            return True
        if self.target.source and "unit_vector" in self.target.source.text:
            return True  # its sampled length is in the density, but not in the file
        held = np.array([draws.read_statistic(c, at, at + 1, "log_density")[0] for c, at in places])
        gaps = held - self.target.log_values(self.points(places))
        gaps = gaps[np.isfinite(gaps)]
        return not len(gaps) or spread(gaps) < 0.2 + 1e-5 * np.nanmax(np.abs(held))

    def gradients(self, points: Array) -> Array:
        """A row is NaN where the model cannot be evaluated."""
        function, params = self.target.log_density, self.target.params
        assert function is not None
        out = np.full(points.shape, math.nan)
        for point, row in zip(np.ascontiguousarray(points), out, strict=True):
            self.case.progress.check()
            with suppress(InputError):  # a probe may go where no chain would
                if np.isfinite(point).all() and not math.isfinite(function(point, params, row)):
                    row[:] = math.nan
        return out

    def stiffest(self, points: Array, velocity: Callable[[Array], Array]) -> tuple[Array, Array]:
        """At each point, √λ for the largest curvature λ in a metric's units, by power iteration,
        and each coordinate's share of its direction. `velocity` multiplies rows by M⁻¹."""
        here = self.gradients(points)
        units = np.sqrt(np.abs(velocity(np.ones((1, points.shape[1])))))
        push = self.rng.normal(size=points.shape) / np.where(units > 0, units, 1.0)
        for turn in range(_POWER_ITERATIONS + 1):
            along = velocity(push)
            size = np.sqrt((push * along).sum(axis=1, keepdims=True))
            if turn < _POWER_ITERATIONS:
                nudge = _NUDGE / np.sqrt(np.fmax(size, 1.0)) if turn else _NUDGE
                push = (here - self.gradients(points + nudge * along / size)) / nudge
        return np.sqrt(size[:, 0]), np.abs(push * along) / size**2

    def dynamics(self, chain: int) -> Dynamics | None:
        """If the sampler had them, and they are known."""
        draws, case = self.case.draws, self.case
        if not draws.origin.uses_gradient or case.stop <= case.start:
            return None
        if isinstance(draws, Run) and "step_size" in draws.statistics:
            metric = getattr(
                getattr(draws.each_chain[chain].stepper, "chain", None), "metric", None
            )
            step = draws.read_statistic(chain, case.stop - 1, case.stop, "step_size")[0]
            return None if metric is None else Dynamics(float(step), metric)
        if not isinstance(draws, Fit):
            return None
        step, inverse = draws.step_size(chain), draws.inverse_metric(chain)
        if step is None or inverse is None or inverse.shape[-1] != self.target.dim:
            return None
        inverse = np.atleast_2d(inverse)
        with suppress(np.linalg.LinAlgError):
            factor = np.sqrt(inverse) if len(inverse) == 1 else np.linalg.cholesky(inverse)
            return Dynamics(step, Metric(inverse, factor.astype(float)))
        return None

    def sharpness(self, places: Sequence[Place]) -> tuple[Array, bool]:
        """ε√λ at each, and True; or, where the dynamics are unknown, √λ in sds, and False."""
        points, owners = self.points(places), np.array([chain for chain, _ in places])
        each = {chain: self.dynamics(chain) for chain in set(owners.tolist())}
        if not all(each.values()):
            return self.stiffest(points, lambda rows: rows * self.scales**2)[0], False
        found = np.empty(len(places))
        for chain, known in each.items():
            assert known is not None

            def velocity(rows: Array, metric: Metric = known.metric) -> Array:
                return np.array([metric.velocity(row) for row in rows])

            mine = owners == chain
            found[mine] = known.step_size * self.stiffest(points[mine], velocity)[0]
        return found, True
