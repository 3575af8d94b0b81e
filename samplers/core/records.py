"""The data that kernels work on: NumPy records for scalars, named tuples for arrays."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Record = Any  # one row of a structured array, which kernels change in place
Records = NDArray[Any]

DIVERGENCE = 1000.0  # the rise in energy beyond which a path is abandoned
PROPOSAL_BUDGET = 1_000_000  # rejections in a row after which a run is hopeless
PROPOSED_NUMBERS = 100_000_000  # the same, in proposals times dimensions
KEPT_PROPOSALS = 64  # the most rejection proposals that a recording holds


class Stop(IntEnum):
    """Why a path ended."""

    NONE = 0
    U_TURN = 1
    SUBTREE_U_TURN = 2
    DIVERGENCE = 3
    MAX_DEPTH = 4
    VIOLATION = 5  # rejection took a proposal at which f > M·g, as it always does


class Failure(IntEnum):
    """Why a chain cannot go on."""

    NONE = 0
    IMPROPER = 1
    HOPELESS = 2


class Kind(IntEnum):
    """What an event is, and which of its fields it fills."""

    START = 0  # state 0 has its momentum; `weight` is the energy that states are weighed against
    DOUBLING = 1  # `index` is the direction; `left`..`right` the states to be built
    LEAPFROG = 2  # state `index` is made; `weight` is its log weight; `outcome`: it diverged
    SELECT = 3  # halves of `left`..`right` merge; `index` is the candidate, `other` the loser
    EXTEND = 4  # as SELECT, between the trajectory so far and a finished subtree
    U_TURN = 5  # `left`..`right` is tested; `outcome`: it has turned
    PROPOSE = 6  # state `index` is proposed; `weight` is log M·g there, for rejection
    ACCEPT = 7  # state `index` is tested; `weight` is the log ratio; `outcome`: accepted
    FINISH = 8  # state `index` is the draw


def _record(**fields: str) -> np.dtype[Any]:
    return np.dtype((np.record, list(fields.items())), align=True)


TUNING = _record(
    steps="i8",
    max_depth="i8",
    adapt_until="i8",
    target_acceptance="f8",
    jitter="?",
    slice="?",
    uses_gradient="?",
    skip_metropolis="?",
    euler="?",
    envelope_dof="f8",  # infinite for a normal
    envelope_log_peak="f8",  # log M·g at the envelope's centre
)

STATE = _record(
    iteration="i8",
    log_density="f8",
    step_size="f8",
    evaluations="i8",
    spent="i8",  # evaluations since the last draw
    violations="i8",
    failure="i8",
    # Dual averaging
    needs_search="?",
    updates="i8",
    anchor="f8",
    mean_error="f8",
    mean_log_step="f8",
    # Metric windows
    window="i8",
    window_draws="i8",
)

# What is kept of every draw besides its position: 40 bytes.
DRAW = _record(
    log_density="f8",
    acceptance="f8",
    energy="f8",
    step_size="f8",
    evaluations="i4",
    tree_depth="i1",
    stop="i1",
    divergent="?",
    moved="?",
)

EVENT = _record(
    kind="i8",
    index="i8",
    other="i8",
    left="i8",
    right="i8",
    weight="f8",
    probability="f8",
    uniform="f8",
    left_product="f8",
    right_product="f8",
    outcome="?",
)

SPAN = _record(left="i8", right="i8", candidate="i8", log_weight="f8")

PROGRESS = _record(
    rows="i8",
    events="i8",
    evaluation_limit="i8",
    next_clock_check="i8",
    began="f8",
    time_limit="f8",
    seconds="f8",
)


class Density(NamedTuple):
    params: Array
    function: Any


class Metric(NamedTuple):
    """M⁻¹ and its Cholesky factor: one row each if diagonal, D rows if dense."""

    inverse_mass: Array
    factor: Array


class Windows(NamedTuple):
    """The stretches of warm-up from which the metric is learnt."""

    edges: NDArray[np.int64]  # window k covers iterations edges[k] to edges[k + 1]
    means: Array  # running means of the position and of the gradient
    scatter: Array  # summed products of the position's deviations, shaped as the metric
    gradient_scatter: Array
    history: Array  # the diagonal of M⁻¹ after each window


class Chain(NamedTuple):
    """Everything but the random stream that one transition hands to the next."""

    tuning: Record
    state: Record
    position: Array
    gradient: Array
    centre: Array  # of the rejection envelope
    metric: Metric
    windows: Windows


class Path(NamedTuple):
    """The states of one transition, by signed index: -3 is three steps back in time.

    Negative indices wrap round as they do in Python, and there are enough rows for the two ends
    never to meet. Nothing is overwritten, so a recording needs no copy of any state.
    """

    position: Array
    momentum: Array
    velocity: Array  # M⁻¹p
    gradient: Array
    momentum_sum: Array  # a running sum, from which any span's total is one subtraction
    log_density: Array
    energy: Array
    spans: Records


class Batch(NamedTuple):
    """One call of a kernel: where its draws go and when it must return."""

    progress: Record
    positions: Array
    draws: Records
    noise: Array  # D standard normals for the transition in hand
    script: Array  # if it has rows, each gives a transition its D normals and its uniform
    events: Records  # if it has rows, the recorder is on


class Outcome(NamedTuple):
    chosen: int  # the index of the state that becomes the draw
    acceptance: float
    tree_depth: int
    stop: int
