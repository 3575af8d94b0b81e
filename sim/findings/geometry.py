"""A model beside its draws: points of the sampled space, gradients there, and curvature."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from samplers.core.records import Array, Metric
from samplers.errors import InputError
from sim.findings.case import Case
from sim.posterior import Place, spread
from sim.targets.target import Target

UNSTABLE = 2.0  # ε√λ, from which the leapfrog's error grows without limit
_POINTS, _TYPICAL = 40, 240  # draws: to probe from, and to take each coordinate's spread from
_POWER_ITERATIONS, _NUDGE = 12, 1e-4  # enough for a factor that matters; in sds
_MOST_DIFFERENCED = 50  # dimensions, above which a gradient by differences is too dear


class Geometry:
    def __init__(self, case: Case, target: Target) -> None:
        self.case, self.target, posterior = case, target, case.posterior
        self.points, self.dynamics = posterior.points, posterior.dynamics
        self.names = [case.draws.names[at] for at in posterior.parameters or ()]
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

    def spaced(self, count: int) -> list[Place]:
        return self.case.posterior.spaced(count, self.case.stop)

    @cached_property
    def typical(self) -> Array:
        """Some kept draws, as chain × draw × coordinate."""
        places, chains = self.spaced(_TYPICAL), self.case.draws.chains
        return self.points(places).reshape(chains, len(places) // chains, self.target.dim)

    @cached_property
    def scales(self) -> Array:
        """Each coordinate's spread within a typical chain; 0 if the chains do not move."""
        each = [rows[np.isfinite(rows).all(axis=1)] for rows in self.typical]
        spreads = [spread(rows) for rows in each if len(rows)]
        return np.median(spreads, axis=0) if spreads else np.zeros(self.target.dim)

    def anywhere(self, count: int = _POINTS) -> Array:
        """Points where the density is positive: kept draws or, with none, wherever chains got."""
        rows, draws = self.typical.reshape(-1, self.target.dim), self.case.draws
        if not len(rows):
            lengths = enumerate(map(draws.reached, range(draws.chains)))
            places = [(c, at) for c, n in lengths for at in range(n - 1, -1, -max(n // 8, 1))]
            rows = self.points(places)
        rows = rows[np.isfinite(rows).all(axis=1)]
        rows = rows[self.rng.permutation(len(rows))[:count]]
        return rows[np.isfinite(self.target.log_values(rows))]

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
