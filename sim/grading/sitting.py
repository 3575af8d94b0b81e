"""One sampler's exams, from fixed seeds, so that a file gets the same grade each time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.function.examinee import Chains, Examinee
from samplers.isolation.service import Fault
from samplers.isolation.worker import Worker
from sim.diagnostics.estimate import ranking_ess
from sim.grading.comparison import Comparison, compare
from sim.grading.exam import Exam
from sim.grading.invariance import Bias, LongTally, Tally
from sim.grading.mistakes import ONE_ARRAY, likely_mistake
from sim.progress import Progress

STEPS = 400_000  # on an exam whose share is 1
ENOUGH_SECONDS = 10.0  # of the processor: a class of 100 then takes under 15 minutes on two cores
MOST_SECONDS = 120.0  # to give up on one file
ROUND_CHAINS, FEWEST_CHAINS, LONGEST_CHAIN = 250, 1000, 40
_DOUBLINGS = 3  # of the short chains' number
LOOKS = _DOUBLINGS + 2  # at them: first, after each doubling, and after any overtime
_OVERTIME = 4  # times the chains and the seconds, at most, where that would decide a verdict
LONG_CHAIN, FEWEST_LONG = 2000, 12  # its first half, the usual warm-up, is left out
LONGER = 8  # times as long, to confirm a bias: one that comes of adapting fades
GROSS = 0.5  # a share of the variance: a test that could miss such an error passes nobody
_LONG_ROWS = 250  # kept of a long chain
_FULL_DIM, _FEWEST_ROWS = 10, 4  # in more dimensions, fewer rows are kept in proportion
_SHOWN_CHAINS, _SHOWN_STEPS, _SHOWN_NUMBERS = 4, 3000, 1_000_000
_MEASURED = 10  # coordinates, at most, whose ESS is taken
_PILOTS = (4, 20)  # steps
_PILOT_SHARE = 0.1  # of `ENOUGH_SECONDS`, for each of the runs that are no part of the test


class Outcome(NamedTuple):
    verdict: str  # "passes", "undecided", "biased" or "stuck"
    words: str
    exam: Exam  # on which it failed; otherwise the first
    is_long: bool  # whether it was judged on its long run
    comparison: Comparison
    ess_per_evaluation: float = math.nan
    errors: float = 0.0  # how far from the truth
    mistake: str = ""


class Sitting:
    def __init__(
        self, worker: Worker[Examinee], exams: Sequence[Exam], seed: int, progress: Progress
    ) -> None:
        self._worker, self._exams, self._progress = worker, exams, progress
        self._rng, self._seconds, self._a_step = np.random.default_rng(seed), 0.0, 0.0
        self.calls_target = False

    def judge(self) -> Outcome:
        first, count = self._exams[0], len(self._exams)
        # A whole-chain function may refuse a short chain, or spend most of it on burn-in.
        is_whole = self._worker.ask(MOST_SECONDS, Examinee.form) == "sample"
        for length in (LONG_CHAIN,) * 2 if is_whole else _PILOTS:  # the first may import something
            pilot = self._chains(first, self._starts(first, 1), length)
        self._seconds, self._a_step = 0.0, pilot.seconds / pilot.steps
        self._refuse_slow(count * FEWEST_CHAINS * 2)
        length = LONG_CHAIN if is_whole else self._affordable(LONG_CHAIN, 200)
        request = first.title, self._starts(first, 1)[0], length
        if self._worker.ask(MOST_SECONDS, Examinee.has_memory, *request):
            return self._long_runs()
        return self._short_chains()

    def _shown(self, exam: Exam, is_long: bool) -> Chains:
        """A few chains, to measure its efficiency or to show how it is stuck."""
        most = min(_SHOWN_STEPS, _SHOWN_NUMBERS // _SHOWN_CHAINS // len(exam.names))
        rows = self._affordable(_SHOWN_CHAINS * most, _SHOWN_CHAINS * 50) // _SHOWN_CHAINS
        rows = max(rows, LONG_CHAIN // 2) if is_long else rows
        starts = self._starts(exam, _SHOWN_CHAINS)
        made = self._chains(exam, starts, rows * (1 + is_long), rows, is_long / 2)
        return made._replace(evaluations=made.evaluations // (1 + is_long))

    def _short_chains(self) -> Outcome:
        tallies = [Tally(exam) for exam in self._exams]
        affordable = ENOUGH_SECONDS / 2 / len(tallies) / FEWEST_CHAINS / self._a_step
        length, looks = int(np.clip(affordable, 2, LONGEST_CHAIN)), LOOKS * len(tallies)
        for look in range(_DOUBLINGS + 1):
            for tally in tallies:
                most = tally.exam.share * STEPS / length
                goal = max(FEWEST_CHAINS, most / 2 ** (_DOUBLINGS - look))
                self._fill(tally, goal, length, ENOUGH_SECONDS if look else math.inf)
                if bias := tally.bias(tally.limit(looks)):
                    return self._biased(tally, bias, False)
            if not look and all(tally.stillness for tally in tallies):
                return self._unbiased(tallies, looks, False)
        best = min(tallies, key=lambda tally: tally.unseen(tally.limit(looks)))
        if 1 < (best.unseen(best.limit(looks)) / GROSS) ** 2 < _OVERTIME:
            self._fill(best, _OVERTIME * best.chains, length, _OVERTIME * ENOUGH_SECONDS)
            if bias := best.bias(best.limit(looks)):
                return self._biased(best, bias, False)
        return self._unbiased(tallies, looks, False)

    def _fill(self, tally: Tally, chains: float, length: int, seconds: float) -> None:
        """Until it has so many chains, or the sitting has taken so long."""
        while tally.chains < chains and self._seconds < seconds:
            starts, rows = self._starts(tally.exam, ROUND_CHAINS), _thinned(length, tally.exam)
            tally.add(starts, self._chains(tally.exam, starts, length, rows))

    def _long_runs(self) -> Outcome:
        tallies, shares, looks = [], sum(exam.share for exam in self._exams), len(self._exams)
        undecided = None
        self._refuse_slow(looks * FEWEST_LONG * LONG_CHAIN)
        for exam in self._exams:
            steps = exam.share * min(2 * STEPS, ENOUGH_SECONDS / shares / self._a_step)
            tally = self._long_tally(exam, max(FEWEST_LONG, int(steps / LONG_CHAIN)), LONG_CHAIN)
            tallies.append(tally)
            if (suspect := tally.suspect(tally.limit(looks))) is not None:
                affordable = 2 * ENOUGH_SECONDS / self._a_step / FEWEST_LONG / LONG_CHAIN
                length = LONG_CHAIN * int(np.clip(affordable, 2, LONGER))
                longer = tallies[-1] = self._long_tally(exam, FEWEST_LONG, length)
                if bias := longer.confirms(tally, looks):
                    return self._biased(longer, bias, True)
                if doubt := longer.doubt(tally, suspect, looks):
                    shown = compare(exam, longer.draws, exam.features.all[suspect].about)
                    undecided = undecided or Outcome("undecided", doubt, exam, True, shown)
        if undecided and not all(tally.stillness for tally in tallies):
            return undecided
        return self._unbiased(tallies, looks, True)

    def _long_tally(self, exam: Exam, count: int, length: int) -> LongTally:
        tally, seconds = LongTally(exam), self._seconds
        for start in spread_starts(exam, count, self._rng)[:, None]:
            tally.add(start, self._chains(exam, start, length, _thinned(_LONG_ROWS, exam), 0.5))
        self._a_step = (self._seconds - seconds) / tally.steps
        return tally

    def _biased(self, tally: Tally, bias: Bias, is_long: bool) -> Outcome:
        exam, length = tally.exam, LONG_CHAIN if is_long else LONGEST_CHAIN
        starts = self._starts(exam, max(1, self._affordable(4 * LONG_CHAIN, length) // length))
        seen = self._worker.ask(MOST_SECONDS, Examinee.proposals, exam.title, starts, length)
        mistake = likely_mistake(bias, seen, len(self._exams) == 1)
        shown = compare(exam, tally.draws, bias.feature.about if bias.feature else ())
        return Outcome("biased", bias.words, exam, is_long, shown, math.nan, bias.errors, mistake)

    def _unbiased(self, tallies: Sequence[Tally], looks: int, is_long: bool) -> Outcome:
        first, exam, dim = tallies[0], tallies[0].exam, len(tallies[0].exam.names)
        made = self._shown(exam, is_long)
        if all(tally.stillness for tally in tallies):
            shown = compare(exam, made.positions.reshape(-1, dim), ())
            words, mistake = (
                f"{first.stillness} on {exam.title}",
                ONE_ARRAY if first.is_one_array else "",
            )
            return Outcome("stuck", words, exam, is_long, shown, mistake=mistake)
        where = f"{len(tallies)} targets" if tallies[1:] else exam.title
        unseen = min(tally.unseen(tally.limit(looks)) for tally in tallies)
        steps, shown = sum(tally.steps for tally in tallies), compare(exam, first.draws, ())
        if unseen > GROSS:
            words = f"it mixes so slowly that {steps:,} steps on {where} could miss a gross bias"
            return Outcome("undecided", words, exam, is_long, shown)
        power = f"a variance {unseen:.{int(unseen < 0.095)}%} off"
        words = f"no bias in {steps:,} steps on {where} (they would show {power})"
        measured = np.unique(np.linspace(0, dim - 1, _MEASURED).astype(int))
        efficiency = ranking_ess(made.positions[..., measured]) / made.evaluations
        return Outcome("passes", words, exam, is_long, shown, efficiency)

    def _affordable(self, most: int, least: int) -> int:
        return int(np.clip(_PILOT_SHARE * ENOUGH_SECONDS / self._a_step, least, most))

    def _refuse_slow(self, steps: int) -> None:
        if steps * self._a_step > MOST_SECONDS:
            words = f"a step takes {self._a_step:.2g} s, which is too slow to grade"
            raise Fault("timeout", 0, words)

    def _starts(self, exam: Exam, count: int) -> Array:
        return exam.draws[self._rng.integers(len(exam.draws), size=count)]

    def _chains(
        self, exam: Exam, starts: Array, length: int, rows: int = 1, skipped: float = 0.0
    ) -> Chains:
        self._progress.check()
        request = exam.title, starts, length, rows, skipped, int(self._rng.integers(2**63))
        made = self._worker.ask(MOST_SECONDS, Examinee.chains, *request)
        self._seconds, self.calls_target = self._seconds + made.seconds, made.calls_target
        if self._seconds > 2 * MOST_SECONDS:
            raise Fault("timeout", 0, "its steps grow ever slower, and too slow to grade")
        return made


def spread_starts(exam: Exam, count: int, rng: np.random.Generator) -> Array:
    """A few true draws, spread evenly by their density, so that sticky places have their share."""
    order = np.argsort(exam.features.heights)
    return exam.draws[
        order[((np.arange(count) + rng.random(count)) / count * len(order)).astype(int)]
    ]


def _thinned(rows: int, exam: Exam) -> int:
    return min(rows, max(_FEWEST_ROWS, rows * _FULL_DIM // len(exam.names)))
