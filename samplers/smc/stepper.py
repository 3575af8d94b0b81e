"""A chain of independent populations. A draw is one particle, weighted by its population's Ẑ."""

import copy
import math
import time
from typing import Any, NamedTuple, Self

import numpy as np

from samplers.core.records import EVENT, NO_LIMIT, Array, Event, Records
from samplers.core.reference import dropped_constants
from samplers.errors import InputError, SamplingError
from samplers.interface import Model, Stepper
from samplers.recording import Recording, WhatIf
from samplers.smc import Staging
from samplers.smc.population import Population

MOST_DIMENSIONS = 50
_FEWEST_AT_ONCE, _MOST_AT_ONCE, _SECONDS_AT_ONCE = 100, 50_000, 0.002  # evaluations


class Ancestry(NamedTuple):
    """One particle's forebear as it was drawn from g, and then after each stage."""

    position: Array
    rows: list[int]  # the same, by their places in the population
    population: Population


class SmcStepper(Stepper):
    """A population follows from its number alone, so a checkpoint need not hold one."""

    def __init__(self, tuning: Any, model: Model, start: Array, rng: np.random.Generator) -> None:
        super().__init__(tuning, model, start, rng)
        if self.dim > MOST_DIMENSIONS:
            raise InputError(
                f"sampler: smc moves by a random walk, which would take too long in {self.dim:,} "
                f"dimensions; it allows {MOST_DIMENSIONS}"
            )
        self._seed, self._iteration, self._evaluations = rng.integers(2**62), 0, 0
        self._population: Population | None = None
        self._replayed: dict[int, Population] = {}  # the last one; copies share it
        self._is_copy, self._at_once = False, _FEWEST_AT_ONCE
        self._failure: SamplingError | None = None

    @property
    def iteration(self) -> int:
        return self._iteration

    @property
    def evaluations(self) -> int:
        return self._evaluations + (self._population.evaluations if self._population else 0)

    def fill(
        self,
        positions: Array,
        statistics: Records,
        seconds: float = math.inf,
        evaluations: int = NO_LIMIT,
    ) -> tuple[int, float]:
        began, on_thread, rows = time.perf_counter(), time.thread_time(), 0
        while rows < len(statistics) and not self._failure:
            population = self._in_hand()
            if population.is_done:
                rows += self._emit(population, positions[rows:], statistics[rows:])
            elif self.evaluations < evaluations and time.perf_counter() - began < seconds:
                self._work(population, evaluations - self.evaluations)
            else:
                break
        took = time.perf_counter() - began
        return rows, min(took, time.thread_time() - on_thread or took)

    def record(self, what_if: WhatIf | None = None) -> Recording:
        population, place = self._in_hand(), self._iteration % self.tuning.particles
        positions, statistics, _ = self.draw(1)
        rows = [int(population.order[place])]
        for stage in reversed(population.stages):
            rows.insert(0, int(stage.parents[rows[0]]))
        clouds = [population.first, *(stage.points for stage in population.stages)]
        path = np.array([cloud[row] for cloud, row in zip(clouds, rows, strict=True)])

        count = len(population.stages)
        events = np.zeros(3 * count + 2, EVENT)
        events["kind"] = [Event.START, *list(Staging) * count, Event.FINISH]
        events["other"] = [0, *np.repeat(np.arange(count), 3), count - 1]
        events["index"] = events["other"] + np.isin(events["kind"], (Staging.MOVE, Event.FINISH))
        ancestry = Ancestry(path, rows, population)
        return Recording(events, ancestry, statistics[0], positions[0], None, np.zeros(0), math.nan)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._population, twin._is_copy = None, True
        return twin

    def raise_if_failed(self) -> None:
        if self._failure:
            raise self._failure

    def _in_hand(self) -> Population:
        if self._population is None:
            number = self._iteration // self.tuning.particles
            rng = np.random.Generator(np.random.SFC64([self._seed, number]))
            known = self._replayed.get(number)
            self._population = known or Population(self.tuning, self.model, rng)
        return self._population

    def _work(self, population: Population, allowance: int) -> None:
        began, before = time.perf_counter(), population.evaluations
        try:
            population.work(min(self._at_once, allowance))
        except SamplingError as error:
            self._failure = error
        rate = (population.evaluations - before) / max(time.perf_counter() - began, 1e-6)
        self._at_once = min(max(int(rate * _SECONDS_AT_ONCE), _FEWEST_AT_ONCE), _MOST_AT_ONCE)

    def _emit(self, population: Population, positions: Array, statistics: Records) -> int:
        """The population's cost is shared among its particles."""
        size, last = population.size, population.stages[-1]
        number, start = divmod(self._iteration, size)
        if (self._is_copy or not number) and number not in self._replayed:
            self._replayed.clear()
            self._replayed[number] = population
        places = np.arange(start, min(start + len(statistics), size))
        rows, made = population.order[places], statistics[: len(places)]
        positions[: len(rows)] = last.points[rows]
        made["log_density"], made["log_weight"] = population.log_f[rows], last.log_evidence
        made["evaluations"], made["moved"] = population.evaluations // size, True
        made["log_evidence"] = last.log_evidence + dropped_constants(self.model)
        made["far_out"] = population.reference.is_far(last.points[rows])
        self._iteration += len(rows)
        if places[-1] == size - 1:
            self._evaluations, self._population = self.evaluations, None
        return len(rows)
