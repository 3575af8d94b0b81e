"""Hamiltonian dynamics: H = −log π̃(q) + ½ pᵀM⁻¹p, integrated one step at a time."""

import math
from typing import NamedTuple

from samplers.core.jit import inlined
from samplers.core.mass_matrix import copy, dot, shape_momentum, to_velocity
from samplers.core.records import Array, ChainState, Density, Records, record, zeros

DIVERGENCE = 1000.0  # the rise in energy beyond which a path is abandoned
_LIKELY = 6.0  # the rise in energy within which a state is one that the chain might reach
# The last two are for spans of 2 ** (row + 1) states: the half that holds state 0, and its share.
_SPAN = record(
    left="i8", right="i8", candidate="i8", log_weight="f8", start_side="i8", start_share="f8"
)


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


def new_path(states: int, dim: int) -> Path:
    vectors = (zeros(states, dim) for _ in range(5))
    return Path._make([*vectors, *zeros(2, states), zeros(states.bit_length(), dtype=_SPAN)])


@inlined
def start_path(chain: ChainState, path: Path, noise: Array) -> None:
    """Make state 0: the chain's position with a fresh momentum."""
    copy(chain.position, path.position[0])
    copy(chain.gradient, path.gradient[0])
    path.log_density[0] = chain.state.log_density
    shape_momentum(chain.metric, noise, path.momentum[0])
    measure_energy(chain, path, 0)


@inlined
def measure_energy(chain: ChainState, path: Path, index: int) -> None:
    momentum, velocity = path.momentum[index], path.velocity[index]
    to_velocity(chain.metric, momentum, velocity)
    energy = 0.5 * dot(momentum, velocity) - path.log_density[index]
    path.energy[index] = energy if math.isfinite(energy) else math.inf


@inlined
def add_scaled(start: Array, scale: float, direction: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] = start[i] + scale * direction[i]


@inlined
def leapfrog(density: Density, chain: ChainState, path: Path, old: int, new: int) -> None:
    unwatched_leapfrog(density, chain, path, old, new)
    if chain.state.is_learning:
        watch(chain, path, old, new)


@inlined
def unwatched_leapfrog(density: Density, chain: ChainState, path: Path, old: int, new: int) -> None:
    """Make state `new` from its neighbour `old`. Going back in time negates the step."""
    step = (new - old) * chain.state.step_size
    position, momentum = path.position[new], path.momentum[new]
    velocity, gradient = path.velocity[new], path.gradient[new]
    # Euler's method, the deliberately broken variant, drifts first and then takes its whole
    # kick from the old gradient.
    euler = chain.state.euler

    add_scaled(path.momentum[old], 0.0 if euler else step / 2, path.gradient[old], momentum)
    to_velocity(chain.metric, momentum, velocity)
    add_scaled(path.position[old], step, velocity, position)
    path.log_density[new] = density.function(position, density.params, gradient)
    kick, force = (step, path.gradient[old]) if euler else (step / 2, gradient)
    for i in range(len(momentum)):
        momentum[i] += kick * force[i]

    chain.state.spent += 1
    measure_energy(chain, path, new)


@inlined
def watch(chain: ChainState, path: Path, old: int, new: int) -> None:
    """Note for warm-up the highest frequency ω that a step from a likely state has met.
    ω² is |Δ∇| / |Δq|, each in the metric's norm; the velocities already hold M⁻¹∇."""
    state, step = chain.state, (new - old) * chain.state.step_size
    if not path.energy[old] - path.energy[0] < _LIKELY:
        return
    bend = move = 0.0
    for i in range(path.position.shape[1]):
        drift = (path.position[new, i] - path.position[old, i]) / step
        turn = path.velocity[new, i] + path.velocity[old, i] - 2.0 * drift
        bend += (path.gradient[new, i] - path.gradient[old, i]) * turn
        move += drift * (path.momentum[old, i] + step / 2 * path.gradient[old, i])
    frequency = math.sqrt(math.sqrt(abs(2.0 * bend / (step**3 * move))))
    if frequency > state.stiffness and path.energy[new] < math.inf:
        state.stiffness = frequency
