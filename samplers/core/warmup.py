"""Learning the step size by dual averaging, and the chains of the samplers that do."""

import copy
import math
from pkgutil import resolve_name
from typing import Self

import numpy as np
from numpy.random import Generator

from samplers.core.jit import inlined
from samplers.core.learning import Learning
from samplers.core.mass_adaptation import observe, window_edges
from samplers.core.records import (
    NO_LIMIT,
    Array,
    ChainState,
    Metric,
    Record,
    Records,
    Windows,
    filled,
    zeros,
)
from samplers.core.stepper import KernelStepper
from samplers.errors import InputError
from samplers.interface import Adaptive, Model
from samplers.recording import Recording, WhatIf
from samplers.settings import WARMUPS

MAX_DENSE_DIM = 100
SHRINKAGE, _DELAY, _DECAY = 0.05, 10.0, 0.75  # Hoffman and Gelman's γ, t₀ and κ
_SMALLEST_STEP = 1e-100
_IMPROPER_STEP = 1e30  # only a flat density goes on accepting steps as long as this

# The part of a state record that warm-up works on.
ADAPTATION = dict.fromkeys(("adapt_until", "updates", "window", "window_draws"), "i8")
ADAPTATION |= dict.fromkeys(("step_size", "target_acceptance"), "f8")
ADAPTATION |= dict.fromkeys(("anchor", "mean_error", "mean_log_step"), "f8")


@inlined
def restart_averaging(state: Record, anchor: float) -> None:
    state.anchor = math.log(anchor)
    state.updates, state.mean_error, state.mean_log_step = 0, 0.0, 0.0


@inlined
def update_step_size(state: Record, error: float, shrinkage: float) -> None:
    """One step of dual averaging, where `error` is the wanted acceptance less the one seen."""
    state.updates += 1
    state.mean_error += (error - state.mean_error) / (state.updates + _DELAY)
    log_step = state.anchor - state.mean_error * math.sqrt(state.updates) / shrinkage
    log_step = max(log_step, math.log(_SMALLEST_STEP))
    state.mean_log_step += (log_step - state.mean_log_step) * state.updates**-_DECAY
    state.step_size = math.exp(log_step)


@inlined
def learn_from_draw(chain: ChainState, acceptance: float, shrinkage: float) -> bool:
    """Adapt to the draw just made, if it is part of an adaptive warm-up. Say if that filled a
    window, from which the sampler then learns its metric."""
    state = chain.state
    if state.iteration > state.adapt_until:
        return False
    update_step_size(state, state.target_acceptance - acceptance, shrinkage)
    if state.step_size > _IMPROPER_STEP:
        state.failed = True
    if state.iteration == state.adapt_until:
        state.step_size = math.exp(state.mean_log_step)
        return False
    return observe(chain)


class Warmup:
    """The part of a stepper that has a say between its kernel's batches. This one leaves all to
    the kernel's windows; `WARMUPS` names the others. A shallow copy of one is a checkpoint."""

    learning: Learning | None = None

    def __init__(self, stepper: "AdaptiveStepper") -> None: ...

    def counts(self, stepper: "AdaptiveStepper") -> tuple[int, int]:
        """The draws so far, and the evaluations that have been charged to them."""
        return int(stepper.chain.state["iteration"]), int(stepper.chain.state["evaluations"])

    def scales(self, stepper: "AdaptiveStepper") -> tuple[Array, Array]:
        return stepper.chain.windows.edges[1:].astype(float), np.sqrt(stepper.chain.windows.history)

    def fill(
        self, stepper: "AdaptiveStepper", room: tuple[Array, Records], seconds: float, budget: int
    ) -> tuple[int, float]:
        return KernelStepper.fill(stepper, *room, seconds, budget)

    def record(self, stepper: "AdaptiveStepper", what_if: WhatIf | None) -> Recording:
        return KernelStepper.record(stepper, what_if)


class AdaptiveStepper(KernelStepper):
    """For a sampler whose settings are `Adaptive`. Its metric chooses the warm-up that it gets."""

    chain: ChainState
    failure = (
        "Warm-up stopped: ever longer steps were accepted, so the density appears to be improper "
        "(flat in some direction). Give it tails that fall to zero."
    )

    def __init__(self, tuning: Adaptive, model: Model, start: Array, rng: Generator) -> None:
        super().__init__(tuning, model, start, rng)
        own = WARMUPS.get(tuning.metric_in_use)  # importing it compiles it, so others do not wait
        self.warmup: Warmup = (resolve_name(own) if own else Warmup)(self)

    def chain_with(self, layout: np.dtype[np.void], **values: float) -> ChainState:
        """`layout` is the sampler's state record, and `values` are for its own fields."""
        tuning, dim, kind = self.tuning, self.dim, self.tuning.metric_in_use
        if kind == "dense" and dim > MAX_DENSE_DIM:
            raise InputError(f"metric: a dense metric allows at most {MAX_DENSE_DIM} dimensions")
        state = filled(layout, step_size=tuning.step_size, **values)
        state.anchor = math.log(10 * tuning.step_size)
        state.adapt_until = tuning.warmup if tuning.adapts else 0
        unit = np.eye(dim) if kind == "dense" else np.ones((1, dim))
        has_windows = kind in ("diagonal", "dense", "stan")
        edges = np.array(
            window_edges(tuning.warmup, kind == "stan") if has_windows else [], np.int64
        )
        history = np.ones((max(len(edges) - 1, 0), dim))
        windows = Windows(edges, np.zeros((2, dim)), np.zeros_like(unit), np.zeros(dim), history)
        return ChainState(state, zeros(dim), zeros(dim), Metric(unit, unit.copy()), windows)

    @property
    def fixed_parts(self) -> tuple[str, ...]:
        is_fixed = self.iteration >= self.chain.state.adapt_until
        return ("visits", "metric", "windows") if is_fixed else ("visits",)

    @property
    def iteration(self) -> int:
        return self.warmup.counts(self)[0]

    @property
    def unfinished(self) -> int:
        return self.evaluations - self.warmup.counts(self)[1]

    @property
    def learning(self) -> Learning | None:
        return self.warmup.learning

    @property
    def learnt_scales(self) -> tuple[Array, Array]:
        return self.warmup.scales(self)

    def fill(
        self,
        positions: Array,
        statistics: Records,
        seconds: float = math.inf,
        evaluations: int = NO_LIMIT,
    ) -> tuple[int, float]:
        return self.warmup.fill(self, (positions, statistics), seconds, evaluations)

    def record(self, what_if: WhatIf | None = None) -> Recording:
        return self.warmup.record(self, what_if)

    def copy(self) -> Self:
        twin = super().copy()
        twin.warmup = copy.copy(self.warmup)
        return twin
