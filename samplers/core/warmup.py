"""Learning the step size by dual averaging, and the chains of the samplers that do."""

import math
from typing import Any

import numpy as np

from samplers.core.jit import inlined
from samplers.core.mass_adaptation import observe, window_edges
from samplers.core.records import Array, ChainState, Metric, Record, Windows, filled, zeros
from samplers.core.stepper import KernelStepper
from samplers.errors import InputError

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


class AdaptiveStepper(KernelStepper):
    """For a sampler whose settings are `Adaptive`."""

    failure = (
        "Warm-up stopped: ever longer steps were accepted, so the density appears to be improper "
        "(flat in some direction). Give it tails that fall to zero."
    )

    def chain_with(self, layout: np.dtype[Any], **values: Any) -> ChainState:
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
    def learnt_scales(self) -> tuple[Array, Array]:
        return self.chain.windows.edges[1:], np.sqrt(self.chain.windows.history)
