"""The child's side of a grading: many chains, on targets that it evaluates for itself."""

import os
import random
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import default_rng

from samplers.core.records import Array
from samplers.function.probe import Answer, Probe
from samplers.function.student import Student
from samplers.isolation.service import Fault

Evaluate = Callable[[Array, bool], Answer]
_COMPARED = 100  # steps over which two runs must agree: enough for a few to be accepted
_WAITING_SHARE = 0.05  # of the clock's time, which counts even if the processor was another's


class Chains(NamedTuple):
    positions: Array  # chain × row × coordinate
    steps: int
    moves: int
    evaluations: int
    calls_target: bool
    seconds: float  # of the processor, so that a busy computer changes no grade


class Proposals(NamedTuple):
    """The new points whose density it asked for, as if each were a proposal."""

    rises: Array  # in log f, from the last point that was accepted
    are_accepted: Array
    steps: int
    moves: int  # to any point, whether or not it was asked about
    repeats: int  # draws that equal the one before
    uses_gradient: bool


class Examinee(Student):
    def __init__(self) -> None:
        super().__init__()
        self._targets: dict[str, Evaluate] = {}
        self._spent, self._calls_target, self._salt = 0, False, 0

    def prepare(self, folder: str, builders: dict[str, Callable[[], Evaluate]]) -> None:
        """Before the student's code runs. What that writes goes to `folder`."""
        self._targets = {name: build() for name, build in builders.items()}
        os.chdir(folder)
        for module, name in ((np.random, "seed"), (np.random, "default_rng"), (random, "seed")):
            setattr(module, name, partial(self._salted, getattr(module, name)))

    def _salted(self, seeder: Callable[..., object], seed: object = None) -> object:
        """A sampler that sets a seed of its own would otherwise give every chain the same noise."""
        return seeder(seed ^ self._salt if type(seed) is int else seed)

    def form(self) -> str:
        return self.submission.form

    def chains(
        self, target: str, starts: Array, length: int, rows: int, skipped: float, seed: int
    ) -> Chains:
        """Of each chain, `rows` draws that are evenly spread after the `skipped` share of it."""
        rng, probe = default_rng(seed), self._probe(target, starts)
        positions, steps, moves = np.empty((len(starts), rows, starts.shape[1])), 0, 0
        self._spent, began = 0, (time.process_time(), time.perf_counter())
        is_whole = self.form() == "sample"  # whose rows may all be one array, changed in place
        for x, kept in zip(starts, positions, strict=True):
            chain = self._chain(x, probe, rng, length)[0]
            if not len(chain):  # as when it keeps only what it accepts
                chain = x[None]
            first, last = skipped * len(chain), len(chain)
            kept[:] = chain[np.ceil(np.linspace(first, last, rows + 1)[1:]).astype(int) - 1]
            steps, moves = steps + length, moves + _moves(chain[0] if is_whole else x, chain)
        seconds = max(
            time.process_time() - began[0], _WAITING_SHARE * (time.perf_counter() - began[1])
        )
        return Chains(positions, steps, moves, max(self._spent, steps), self._calls_target, seconds)

    def has_memory(self, target: str, x: Array, length: int) -> bool:
        """Whether, given the same point and random numbers, it may do otherwise after a run of
        that length than at first. A sampler that adapts does."""
        probe, rng = self._probe(target, x), default_rng
        if self.submission.form == "sample":
            return self._sample_has_memory(x, probe, length)
        first = self._chain(x, probe, rng(1), _COMPARED)[0]
        run, instance = self._chain(x, probe, rng(2), length)
        later = self._chain(run[-1], probe, rng(3), _COMPARED, instance)[0]
        afresh = self._chain(run[-1], probe, rng(3), _COMPARED)[0]
        again = self._chain(x, probe, rng(1), _COMPARED)[0]
        return not (np.array_equal(later, afresh) and np.array_equal(first, again))

    def proposals(self, target: str, starts: Array, length: int) -> Proposals:
        rng, evaluate, asked = default_rng(0), self._targets[target], []
        rises, accepted, moves, repeats, gradients = [], [], 0, 0, 0

        def noted(point: Array, wants_gradient: bool) -> Answer:
            nonlocal gradients
            gradients += wants_gradient
            return evaluate(point, wants_gradient)

        class Noting(Probe):
            def __call__(self, point: object) -> float:
                value = super().__call__(point)
                asked.append((np.array(point, float).tobytes(), value))
                return value

        for x in starts:
            asked.clear()
            chain = self._chain(x, Noting(noted, len(x), self.file), rng, length)[0]
            visited, values = {row.tobytes() for row in chain}, dict(asked)
            values.pop(x.tobytes(), None)
            here = evaluate(x, False)[0] if values else 0.0
            for point, value in values.items():
                rises.append(value - here)
                accepted.append(point in visited)
                here = value if accepted[-1] else here
            moves += _moves(x, chain)
            repeats += int((chain[1:] == chain[:-1]).all(axis=1).sum())
        steps = length * len(starts)
        return Proposals(np.array(rises), np.array(accepted), steps, moves, repeats, gradients > 0)

    def _probe(self, target: str, points: Array) -> Probe:
        evaluate = self._targets[target]

        def noted(point: Array, wants_gradient: bool) -> Answer:
            self._calls_target = True
            return evaluate(point, wants_gradient)

        return Probe(noted, points.shape[-1], self.file)

    def _chain(
        self, x: Array, probe: Probe, rng: np.random.Generator, length: int, instance: object = None
    ) -> tuple[Array, object]:
        """Its draws, and the instance that made them, which is new unless one is given."""
        submission = self.submission
        instance = submission.instance() if instance is None else instance
        self._seed_its_own(instance, rng)
        if submission.form == "sample":
            probe.begin(x)
            chain = self.whole_chain(x, probe, rng, length)
            self._spent += probe.evaluations
            return chain, None
        step, chain = submission.step_of(instance), np.empty((length, len(x)))
        for row in range(length):
            x = chain[row] = self.take(step, x, probe, rng)
            self._spent += probe.evaluations
        return chain, instance

    def _seed_its_own(self, instance: object, rng: np.random.Generator) -> None:
        """Other generators follow from `rng`, so that chains are independent and can be rerun."""
        seeds = rng.bit_generator.spawn(1)[0].random_raw(2).tolist()
        self._salt = seeds[0] % 2**32
        random.seed(seeds[0] >> 32)
        np.random.seed([seeds[1] >> 32, seeds[1] % 2**32])  # noqa: NPY002
        held = (*self.submission.names.values(), *getattr(instance, "__dict__", {}).values())
        own = (each for each in held if isinstance(each, np.random.Generator) and each is not rng)
        for number, each in enumerate(own):
            each.bit_generator.state = type(each.bit_generator)([*seeds, number]).state

    def _sample_has_memory(self, x: Array, probe: Probe, length: int) -> bool:
        """It has none if a second call, from the end of the first, goes on as one call would. One
        that draws its random numbers beforehand cannot show that."""

        def run(x: Array, seed: int, *lengths: int) -> Array:
            self._seed_its_own(None, rng := default_rng(seed))
            for n in lengths:
                probe.begin(x)
                x = (chain := np.vstack([x, self.whole_chain(x, probe, rng, n)]))[-1]
            return chain

        whole = run(x, 1, length + 2 * _COMPARED)
        if _moves(x, whole) > _COMPARED and np.array_equal(
            whole, run(x, 2, length + 2 * _COMPARED)
        ):
            words = "it gives the same chain whatever rng is; take random numbers from rng alone"
            raise Fault("error", 0, words)
        try:
            run(x, 1, 2)
            second = run(x, 1, length, 2 * _COMPARED)
        except Exception:  # it needs a long chain, for its burn-in or to report its progress
            return True
        return not (len(second) > _COMPARED // 10 and (whole == second[-1]).all(axis=1).any())


def _moves(x: Array, chain: Array) -> int:
    return int(np.diff(chain, axis=0, prepend=x[None]).any(axis=1).sum())
