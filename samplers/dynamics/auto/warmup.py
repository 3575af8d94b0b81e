"""A warm-up that stops the chain between its stages, to learn from them."""

import bisect
import math
from typing import NamedTuple

import numpy as np

from samplers.core.learning import Learning, Refit
from samplers.core.records import NO_LIMIT, Array, Metric, Records, Visits
from samplers.core.stepper import thread_clock
from samplers.core.warmup import AdaptiveStepper, Warmup
from samplers.dynamics.auto.extension import another_round, round_ends
from samplers.dynamics.auto.mapping import as_the_model_sees, is_worth_a_search, straightened
from samplers.dynamics.auto.settling import settle, stiffness_between
from samplers.dynamics.auto.stages import new_visits, own_copy, recent_paths, refit, stage_ends
from samplers.dynamics.auto.start import find_start
from samplers.dynamics.straightening.map import Straightening
from samplers.recording import Recording, WhatIf

_FIRST_MAP = 20  # iterations, by which a chain has usually left its start
_FIRST_DEPTH = 5  # while the metric is poor, long paths teach no more than short ones


class _Paused(NamedTuple):
    """Where the chain's own count stands during an extension, which counts from 0."""

    iteration: int
    evaluations: int
    visits: Visits
    ends: list[int]  # of this round's stages, by its own count


class StagedWarmup(Warmup):
    learning = Learning()
    _paused: _Paused | None = None
    _searched: Refit | None = None

    def __init__(self, stepper: AdaptiveStepper) -> None:
        tuning, chain = stepper.tuning, stepper.chain
        self._is_auto, self._has_tree = tuning.metric == "auto", hasattr(tuning, "max_depth")
        self._ends = ends = stage_ends(tuning.warmup, stepper.dim)
        # An extension is considered as the last metric is fitted, and once it is tried.
        self._checks = (ends[-2], ends[-1] - 1) if self._is_auto and len(ends) > 1 else ()
        self._may_map = self._is_auto and tuning.straighten
        # The windows stay shut, and a new metric replaces the old whole, so copies share both.
        chain.state["is_learning"], chain.state["adapt_until"] = True, 0
        stepper.chain = chain._replace(visits=new_visits(tuning.warmup, stepper.dim))

    def counts(self, stepper: AdaptiveStepper) -> tuple[int, int]:
        return self._paused[:2] if self._paused else super().counts(stepper)

    def scales(self, stepper: AdaptiveStepper) -> tuple[Array, Array]:
        refits = self.learning.refits
        variances = np.reshape([it.metric.variances for it in refits], (len(refits), stepper.dim))
        return np.array([it.iteration for it in refits], float), np.sqrt(variances.clip(0))

    def fill(
        self, stepper: AdaptiveStepper, room: tuple[Array, Records], seconds: float, budget: int
    ) -> tuple[int, float]:
        state, (positions, statistics), rows, took = stepper.chain.state, room, 0, 0.0
        if not state["is_learning"]:
            return self._run(stepper, room, seconds, budget)
        began = thread_clock()
        while rows < len(statistics) and (not rows or took < seconds):
            if not self._get_ready(stepper, seconds - took, budget):
                return rows, thread_clock() - began
            stop, now = len(statistics), stepper.iteration
            if state["is_learning"]:
                end = min(it for it in (*self._ends, *self._checks) if it > now)
                stop = min(stop, rows + end - now)
            room = positions[rows:stop], statistics[rows:stop]
            made, _ = self._run(stepper, room, seconds - took, budget)
            if made:
                self._end_stage(stepper)
            rows, took = rows + made, thread_clock() - began
            if rows < stop:
                break
        return rows, took

    def record(self, stepper: AdaptiveStepper, what_if: WhatIf | None) -> Recording:
        if is_learning := stepper.chain.state["is_learning"]:
            self._get_ready(stepper, math.inf, NO_LIMIT)
            if what_if:  # which leaves the chain's true course, and must not write over it
                stepper.chain = stepper.chain._replace(visits=own_copy(stepper.chain.visits))
        settled = self.learning.settled
        if what_if and settled and settled.enough_depth and what_if.step_size != settled.step_size:
            stepper.chain.state["enough_depth"] = 0
        if (straightening := self._straightening) and what_if:
            start = straightening.to_straight(np.array(what_if.position))
            what_if = what_if._replace(position=tuple(start))
        recording = super().record(stepper, what_if)
        if is_learning:
            self._end_stage(stepper)
        return as_the_model_sees(recording, straightening) if straightening else recording

    @property
    def _straightening(self) -> Straightening | None:
        return self.learning.refits[-1].straightening

    def _run(
        self, stepper: AdaptiveStepper, room: tuple[Array, Records], seconds: float, budget: int
    ) -> tuple[int, float]:
        """Draws leave in the model's own coordinates, with its own density."""
        rows, took = super().fill(stepper, room, seconds, budget)
        if self._straightening:
            room[1]["log_density"][:rows] -= self._straightening.restore(room[0][:rows])
        return rows, took

    def _refit(self, stepper: AdaptiveStepper) -> Refit:
        fit = refit(stepper.chain)._replace(straightening=self._straightening)
        may_map = self._may_map and stepper.iteration >= _FIRST_MAP
        if may_map and is_worth_a_search(fit, stepper.dim, self._searched):
            fit = self._searched = straightened(stepper, fit)
        return fit

    def _get_ready(self, stepper: AdaptiveStepper, seconds: float, budget: int) -> bool:
        """Do the work that leaves no draws, and say if it is done. The next draw is charged."""
        if not self.learning.refits:
            self._begin(stepper)
        while paused := self._paused:
            now = int(stepper.chain.state["iteration"])
            end = paused.ends[bisect.bisect_right(paused.ends, now)]
            made, took = super().fill(stepper, stepper.room(end - now), seconds, budget)
            if made < end - now:
                return False
            seconds -= took
            if end < paused.ends[-1]:
                self._take_up(stepper, self._refit(stepper)._replace(iteration=paused.iteration))
            else:
                self._end_round(stepper, paused)
        return True

    def _begin(self, stepper: AdaptiveStepper) -> None:
        """Find the start and the first metric."""
        chain = stepper.chain
        scales = np.abs(chain.gradient).clip(1.0, 1e20) ** -0.5
        if self._is_auto:
            may_leave = stepper.may_leave_start
            start, search = find_start(stepper.model, chain.position, may_leave, stepper.rng)
            stepper.move_to(start.position)
            chain.state["spent"] += search.evaluations + 1
            scales, self.learning = start.scales, Learning(search)
        self._take_up(stepper, Refit(0, Metric.of(scales, np.zeros((0, 1)), np.zeros(0)), 0))

    def _end_stage(self, stepper: AdaptiveStepper) -> None:
        chain, now = stepper.chain, stepper.iteration
        if now == self._ends[-1]:
            settled = settle(chain, self.learning, stepper.tuning)
            self.learning = self.learning._replace(settled=settled)
            chain.state["is_learning"], chain.state["step_size"] = False, settled.step_size
            if settled.enough_depth:
                chain.state["enough_depth"] = settled.enough_depth
        elif now in self._ends:
            self._take_up(stepper, self._refit(stepper))
        if now in self._checks and not self.learning.extension:
            self._extend_if_needed(stepper, recent_paths(stepper.chain))

    def _extend_if_needed(self, stepper: AdaptiveStepper, paths: Records) -> None:
        chain, before = stepper.chain, self.learning.extension
        warmup, dim = stepper.tuning.warmup, stepper.dim
        if extension := another_round(paths, before, warmup, dim, self._has_tree):
            more = extension.iterations - (before.iterations if before else 0)
            self._paused = _Paused(*self.counts(stepper), chain.visits, round_ends(more))
            stepper.chain = chain._replace(visits=new_visits(more, stepper.dim))
            self._searched = None
            self.learning, chain.state["iteration"] = self.learning._replace(extension=extension), 0

    def _end_round(self, stepper: AdaptiveStepper, paused: _Paused) -> None:
        chain, state = stepper.chain, stepper.chain.state
        assert self.learning.extension
        stiffness, paths = stiffness_between(chain.visits, paused.ends[-4:]), recent_paths(chain)
        extension = self.learning.extension._replace(stiffness=stiffness)
        self.learning = self.learning._replace(extension=extension)
        state["iteration"], state["spent"] = paused.iteration, stepper.unfinished
        state["evaluations"] = paused.evaluations
        stepper.chain, self._paused = chain._replace(visits=paused.visits), None
        self._extend_if_needed(stepper, paths)

    def _take_up(self, stepper: AdaptiveStepper, fit: Refit) -> None:
        earlier = (it for it in self.learning.refits if it.iteration < fit.iteration)
        self.learning = self.learning._replace(refits=(*earlier, fit))
        stepper.chain, state = stepper.chain._replace(metric=fit.metric), stepper.chain.state
        state["window_draws"], state["updates"] = 0, min(state["updates"], fit.iteration // 20)
        if self._has_tree:
            is_last = len(self.learning.refits) >= len(self._ends)
            allowed = _FIRST_DEPTH + int(math.log2(1 + fit.iteration / 10))
            state["max_depth"] = min(stepper.tuning.max_depth, NO_LIMIT if is_last else allowed)
