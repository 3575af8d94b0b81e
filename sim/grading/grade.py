"""One verdict for each of a class's samplers, with evidence that a student can act on."""

import math
import time
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.errors import InputError
from samplers.formatting import figure
from samplers.function.child import Child, load_into
from samplers.function.code import Code
from samplers.function.exams import EXAMS
from samplers.isolation.service import Fault
from samplers.isolation.worker import Worker
from sim.diagnostics.estimate import ranking_ess
from sim.grading.invariance import LIMIT, Tally
from sim.progress import Progress

NORMAL = next(iter(EXAMS))
ROUND_CHAINS, FEWEST_CHAINS, LONGEST_CHAIN = 250, 1000, 40
STEPS, EVALUATIONS = 320_000, 1_300_000  # on each of the first two targets; a quarter on the rest
ENOUGH_SECONDS, MOST_SECONDS = 45.0, 120.0  # for one file: to stop adding evidence, and to give up
_CHAIN_EVALUATIONS, _SHARES = 400, (1, 1, 0.25, 0.25)


class Grade(NamedTuple):
    """A row of the grades file."""

    file: str
    verdict: str  # "passes", "biased", "stuck", "error" or "timeout"
    evidence: str
    ess_per_evaluation: float = math.nan  # on the normal, if it passes


class _Sitting:
    """One function's exams, from fixed seeds, so that a file gets the same grade each time."""

    def __init__(self, worker: Worker[Child], progress: Progress) -> None:
        self._worker, self._progress = worker, progress
        self._rng, self._began = np.random.default_rng(0), time.monotonic()
        self.tallies = [Tally(exam) for exam in EXAMS]

    @property
    def _elapsed(self) -> float:
        return time.monotonic() - self._began

    def _chains(self, exam: str, count: int, length: int) -> tuple[Array, Array, int]:
        self._progress.check()
        starts = EXAMS[exam].shape(self._rng.standard_normal((count, 2)))
        request = (exam, starts, length, int(self._rng.integers(2**63)))
        positions, cost = self._worker.ask(
            max(MOST_SECONDS - self._elapsed, 1), Child.chains, *request
        )
        return starts, positions, cost

    def judge(self) -> tuple[str, str, float]:
        self._chains(NORMAL, 1, 2)  # not timed: a first step may import or compile something
        began, cost = self._elapsed, self._chains(NORMAL, 10, 2)[2] / 20
        seconds_a_step = (self._elapsed - began) / 20
        if seconds_a_step * len(EXAMS) * FEWEST_CHAINS * 2 > MOST_SECONDS:
            return (
                "timeout",
                f"a step takes {seconds_a_step:.2g} s, which is too slow to grade",
                math.nan,
            )
        affordable = min(
            _CHAIN_EVALUATIONS / cost, ENOUGH_SECONDS / 8 / FEWEST_CHAINS / seconds_a_step
        )
        length = int(np.clip(affordable, 2, LONGEST_CHAIN))
        most = min(STEPS, EVALUATIONS / cost) / length
        for tally in self.tallies:
            self._extend(tally, FEWEST_CHAINS, length)
            if tally.bias.errors > LIMIT:
                return "biased", tally.bias.words, math.nan
        if all(tally.stillness for tally in self.tallies):
            return "stuck", f"{self.tallies[0].stillness} on {NORMAL}", math.nan
        efficiency = self._efficiency(length)
        for tally, share in zip(self.tallies, _SHARES, strict=True):
            goal = share * most
            while tally.chains < goal and self._elapsed < ENOUGH_SECONDS:
                self._extend(tally, min(2 * tally.chains, goal), length, ENOUGH_SECONDS)
                if tally.bias.errors > LIMIT:
                    return "biased", tally.bias.words, math.nan
        return "passes", self._assurance(efficiency), efficiency

    def _extend(self, tally: Tally, chains: float, length: int, until: float = math.inf) -> None:
        while tally.chains < chains and self._elapsed < until:
            tally.add(*self._chains(tally.exam, ROUND_CHAINS, length)[:2])

    def _efficiency(self, length: int) -> float:
        _, positions, evaluations = self._chains(NORMAL, 4, 150 * length)
        return ranking_ess(positions) / evaluations

    def _assurance(self, efficiency: float) -> str:
        steps, unseen = sum(tally.steps for tally in self.tallies), self.tallies[0].unseen
        text = f"no bias in {steps:,} steps on {len(EXAMS)} targets"
        if unseen < 0.5:
            text += f" (its short chains would show a variance {unseen:.1%} off)"
        if math.isnan(efficiency):
            return f"{text}; it mixes too slowly to measure"
        return f"{text}; {figure(efficiency / tuned_mh(), 2)} times tuned MH's ESS per evaluation"


@cache
def tuned_mh() -> float:
    """Its ESS per evaluation on the normal."""
    from sim.run import sample
    from sim.spec import RunSpec

    run = sample(RunSpec.of(target="normal", sampler="mh", adapt=True), 20_000, threads=1)
    draws = np.stack([run[name] for name in run.names], axis=-1)
    return ranking_ess(draws) / draws[..., 0].size


def grade(given: Any, progress: Progress | None = None) -> Grade:
    """Grade a file, or a function. Whatever goes wrong in it becomes its verdict."""
    name = getattr(given, "__name__", "step") if callable(given) else str(given)
    try:
        code, worker = Code.of(given), Worker(Child)
        try:
            load_into(worker, code)
            return Grade(name, *_Sitting(worker, progress or Progress()).judge())
        finally:
            worker.close()
    except Fault as fault:
        return Grade(name, fault.kind, code.evidence(fault))
    except InputError as error:
        return Grade(name, "error", str(error))


def grade_all(files: Sequence[Any], progress: Progress) -> list[Grade]:
    """In the order given, a file on each core at a time."""
    return progress.each(lambda file: grade(file, progress), files)
