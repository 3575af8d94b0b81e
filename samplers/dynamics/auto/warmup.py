"""A chain that stops between the stages of its warm-up, to learn from them."""

import bisect
import math
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from samplers.core.learning import Learning, Refit
from samplers.core.records import NO_LIMIT, Array, ChainState, Metric, Records, Visits
from samplers.core.stepper import thread_clock
from samplers.core.warmup import AdaptiveStepper
from samplers.dynamics.auto.overtime import another_round, round_ends
from samplers.dynamics.auto.settling import settle, stiffness_between
from samplers.recording import Recording, WhatIf
from samplers.settings import STAGED_METRICS

_FIRST_DEPTH = 5  # while the metric is poor, long paths teach no more than short ones


class _Paused(NamedTuple):
    """Where the chain's own count stands while it works overtime, which counts from 0."""

    iteration: int
    evaluations: int
    visits: Visits
    ends: list[int]  # of this round's stages, by its own count


class StagedStepper(AdaptiveStepper):
    """With any other metric, this is just an `AdaptiveStepper`."""

    # Whether ε is cut for the stiffest paths. A sampler that refines its own steps needs no cut.
    guards_step = True
    _paused: _Paused | None = None
    # When overtime is considered: as the last metric is fitted, and once it is tried.
    _checks: tuple[int, ...] = ()

    def chain_with(self, layout: np.dtype[Any], **values: Any) -> ChainState:
        chain = super().chain_with(layout, **values)
        self._ends: list[int] = []
        if self.tuning.metric_in_use not in STAGED_METRICS:
            return chain
        # Importing these compiles them, which other metrics should not wait for.
        self._stages = import_module("samplers.dynamics.auto.stages")
        self._starter = import_module("samplers.dynamics.auto.start")
        self._ends = self._stages.stage_ends(self.tuning.warmup, self.dim)
        if self.tuning.metric == "auto" and len(self._ends) > 1:
            self._checks = (self._ends[-2], self._ends[-1] - 1)
        self.learning = Learning()
        # The windows stay shut, and a new metric replaces the old whole, so copies share both.
        chain.state["is_learning"], chain.state["adapt_until"] = True, 0
        return chain._replace(visits=self._stages.new_visits(self.tuning.warmup, self.dim))

    @property
    def iteration(self) -> int:
        return self._paused.iteration if self._paused else super().iteration

    @property
    def unfinished(self) -> int:
        paused, state = self._paused, self.chain.state
        return super().unfinished + (
            int(state["evaluations"]) - paused.evaluations if paused else 0
        )

    @property
    def evaluations(self) -> int:
        return int(self.chain.state["evaluations"] + self.chain.state["spent"])

    @property
    def learnt_scales(self) -> tuple[Array, Array]:
        if self.learning is None:
            return super().learnt_scales
        refits = self.learning.refits
        variances = np.reshape([it.metric.variances for it in refits], (len(refits), self.dim))
        return np.array([it.iteration for it in refits], float), np.sqrt(variances.clip(0))

    def fill(
        self,
        positions: Array,
        statistics: Records,
        seconds: float = math.inf,
        evaluations: int = NO_LIMIT,
    ) -> tuple[int, float]:
        state, rows, took = self.chain.state, 0, 0.0
        if not state["is_learning"]:
            return super().fill(positions, statistics, seconds, evaluations)
        began = thread_clock()
        while rows < len(statistics) and (not rows or took < seconds):
            self._begin()
            if not self._work_overtime(seconds - took, evaluations):
                return rows, thread_clock() - began
            stop = len(statistics)
            if state["is_learning"]:
                end = min(it for it in (*self._ends, *self._checks) if it > self.iteration)
                stop = min(stop, rows + end - self.iteration)
            room = positions[rows:stop], statistics[rows:stop]
            made, _ = super().fill(*room, seconds - took, evaluations)
            if made:
                self._end_stage()
            rows, took = rows + made, thread_clock() - began
            if rows < stop:
                break
        return rows, took

    def record(self, what_if: WhatIf | None = None) -> Recording:
        if not self.chain.state["is_learning"]:
            return super().record(what_if)
        self._begin()
        self._work_overtime(math.inf, NO_LIMIT)
        if what_if:  # which leaves the chain's true course, and must not write over it
            stride, *arrays = self.chain.visits
            self.chain = self.chain._replace(visits=Visits(stride, *(a.copy() for a in arrays)))
        recording = super().record(what_if)
        self._end_stage()
        return recording

    def _begin(self) -> None:
        """Unless it is done, find the start and the first metric."""
        assert self.learning is not None
        if self.learning.refits:
            return
        chain, search = self.chain, None
        if self.tuning.metric == "auto":
            start, search = self._starter.find_start(
                self.model, chain.position, self.may_leave_start, self.rng
            )
            self.move_to(start.position)
            scales = start.scales
            chain.state["spent"] += search.evaluations + 1
        else:
            scales = np.abs(chain.gradient).clip(1.0, 1e20) ** -0.5
        self.learning = Learning(search)
        self._take_up(Refit(0, Metric.of(scales, np.zeros((0, self.dim)), np.zeros(0)), 0))

    def _end_stage(self) -> None:
        assert self.learning is not None
        state = self.chain.state
        if self.iteration == self._ends[-1]:
            settled = settle(self.chain, self.learning, self.guards_step, self._has_tree)
            self.learning = self.learning._replace(settled=settled)
            state["is_learning"], state["step_size"] = False, settled.step_size
        elif self.iteration in self._ends:
            self._take_up(self._stages.refit(self.chain))
        if self.iteration in self._checks and not self.learning.overtime:
            self._begin_overtime(self._stages.recent_paths(self.chain))

    @property
    def _has_tree(self) -> bool:
        return "max_depth" in self.chain.state.dtype.names

    def _begin_overtime(self, paths: Records) -> None:
        """If these paths show a need for it."""
        assert self.learning is not None
        state, before = self.chain.state, self.learning.overtime
        if overtime := another_round(paths, before, self.tuning.warmup, self._has_tree):
            more = overtime.iterations - (before.iterations if before else 0)
            spent = int(state["evaluations"])
            self._paused = _Paused(self.iteration, spent, self.chain.visits, round_ends(more))
            self.chain = self.chain._replace(visits=self._stages.new_visits(more, self.dim))
            self.learning, state["iteration"] = self.learning._replace(overtime=overtime), 0

    def _work_overtime(self, seconds: float, evaluations: int) -> bool:
        """Say if it is over. Its gradients are charged to the next draw."""
        while paused := self._paused:
            state, learning = self.chain.state, self.learning
            assert learning
            assert learning.overtime
            now = int(state["iteration"])
            end = paused.ends[bisect.bisect_right(paused.ends, now)]
            made, took = super().fill(*self.room(end - now), seconds, evaluations)
            if made < end - now:
                return False
            seconds -= took
            if end < paused.ends[-1]:
                earlier = tuple(it for it in learning.refits if it.iteration < paused.iteration)
                self.learning = learning._replace(refits=earlier)
                self._take_up(self._stages.refit(self.chain)._replace(iteration=paused.iteration))
                continue
            stiffness = stiffness_between(self.chain.visits, paused.ends[-4:])
            overtime = learning.overtime._replace(stiffness=stiffness)
            self.learning = learning._replace(overtime=overtime)
            paths = self._stages.recent_paths(self.chain)
            state["iteration"], state["spent"] = paused.iteration, self.unfinished
            state["evaluations"] = paused.evaluations
            self.chain, self._paused = self.chain._replace(visits=paused.visits), None
            self._begin_overtime(paths)
        return True

    def _take_up(self, refit: Refit) -> None:
        assert self.learning is not None
        self.learning = self.learning._replace(refits=(*self.learning.refits, refit))
        self.chain, state = self.chain._replace(metric=refit.metric), self.chain.state
        state["window_draws"], state["updates"] = 0, min(state["updates"], refit.iteration // 20)
        if self._has_tree:
            is_last = len(self.learning.refits) >= len(self._ends)
            allowed = _FIRST_DEPTH + int(math.log2(1 + refit.iteration / 10))
            state["max_depth"] = min(self.tuning.max_depth, NO_LIMIT if is_last else allowed)
