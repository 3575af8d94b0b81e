"""Each event in words, with its real numbers, and the lines of pseudocode that it lights."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from app.model.tree import Tree
from app.state.cursor import Frame, Phase
from samplers.core.records import KEPT_PROPOSALS, Array, Kind, Record, Stop
from samplers.formatting import figure, from_log, point
from sim.spec import RunSpec

_LARGEST_LOG = 600
_STOPS = {
    Stop.U_TURN: "the whole path made a U-turn",
    Stop.SUBTREE_U_TURN: "the new subtree turned, and was discarded",
    Stop.DIVERGENCE: "the path diverged",
    Stop.MAX_DEPTH: "it reached the depth limit",
}


class Told(NamedTuple):
    text: str
    lines: tuple[str, ...]  # names from `pseudocode.toml`


def narrate(frame: Frame, spec: RunSpec, split: bool = False) -> Told:
    with np.errstate(all="ignore"):
        is_step = frame.kind is Kind.LEAPFROG
        return _leapfrog(frame, spec, split) if is_step else _TELLERS[frame.kind](frame, spec)


def headline(frame: Frame, spec: RunSpec) -> str:
    """The transition so far, in a few words."""
    low, high = frame.extent
    if spec.max_depth:
        if frame.finished:
            return f"Stopped: {_STOPS[Stop(frame.recording.draw.stop)]}"
        tree = Tree.of(frame)
        steps = _count(high - low, "step")
        return f"Depth {len(tree.doublings)}, {steps}; the candidate is {figure(tree.candidate)}"
    if frame.kind is Kind.ACCEPT or frame.finished:
        test = frame.so_far(Kind.ACCEPT)[-1]
        if spec.skip_metropolis and test["outcome"]:
            return "Accepted: the test is switched off"
        verdict = "Accepted" if test["outcome"] else "Rejected"
        return (
            f"{verdict}: probability {_chance(test['probability'])}, u = {_chance(test['uniform'])}"
        )
    if spec.steps:
        return f"Step {high} of {frame.recording.events[0]['right']}"
    return "A proposal, not yet tested" if high else "Ready to propose"


def place_name(iteration: int, warmup: int) -> str:
    if iteration < warmup:
        return f"warm-up {iteration + 1:,} of {warmup:,}"
    return f"draw {iteration - warmup + 1:,}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _chance(probability: float) -> str:
    if 0.9995 <= probability < 1:  # which would round to a certainty
        return "0.999"
    return f"{probability:.3f}" if probability >= 0.001 else figure(float(probability), 2)


def _vector(values: Array) -> str:
    return point(values) if len(values) <= 3 else point(values[:2]).replace(")", ", …)")


def _span(event: Record) -> str:
    return f"{figure(int(event['left']))} to {figure(int(event['right']))}"


def _start(frame: Frame, spec: RunSpec) -> Told:
    path = frame.recording.path
    if spec.sampler == "mh":
        recording = frame.recording
        scales = recording.metric.inverse_mass
        sds = recording.draw.step_size * np.sqrt(scales[0] if len(scales) == 1 else np.diag(scales))
        width = f"adapted sds {_vector(sds)}" if np.ptp(sds) else f"σ = {figure(sds[0])}"
        text = (
            f"The chain stands at x = {_vector(path.position[0])}, where log f = "
            f"{figure(path.log_density[0])}. It will propose from a normal centred here, "
            f"with {width}."
        )
        return Told(text, ("start",))
    potential = -path.log_density[0]
    text = (
        f"Draw a fresh momentum, p = {_vector(path.momentum[0])}. Potential {figure(potential)} "
        f"plus kinetic {figure(path.energy[0] - potential)} gives H₀ = {figure(path.energy[0])}."
    )
    if spec.sampler == "nuts-slice":
        text += f" Only states with H ≤ {figure(frame.event['weight'])}, the slice level, count."
    return Told(text, ("start",))


def _doubling(frame: Frame, spec: RunSpec) -> Told:
    event = frame.event
    steps = _count(int(event["right"] - event["left"] + 1), "step")
    text = (
        f"Doubling {len(frame.so_far(Kind.DOUBLING))}: the coin shows u = "
        f"{_chance(event['uniform'])}, so take {steps} "
        f"{'forward' if event['index'] > 0 else 'backward'} in time. Going both ways at random "
        "means that any state could have built this same tree."
    )
    return Told(text, ("doubling",))


def _leapfrog(frame: Frame, spec: RunSpec, split: bool) -> Told:
    path, event, new = frame.recording.path, frame.event, int(frame.event["index"])
    old = new - 1 if new > 0 else new + 1
    step = (new - old) * float(frame.recording.draw.step_size)
    way = ", backward in time" * (step < 0)
    if frame.phase is Phase.KICK:
        text = (
            f"Half kick: the gradient {_vector(path.gradient[old])} acts for ε/2 = "
            f"{figure(abs(step) / 2)}{way}, so p becomes "
            f"{_vector(path.momentum[old] + step / 2 * path.gradient[old])}."
        )
        skipped = "Euler's method takes no half kick: it drifts on the old momentum."
        return Told(skipped if spec.euler else text, ("kick",))
    if frame.phase is Phase.DRIFT:
        place = _vector(path.position[new])
        return Told(f"Drift: go straight for ε = {figure(abs(step))}{way}, to {place}.", ("drift",))

    change = path.energy[new] - path.energy[0]
    text = f"Step {new} of {event['right']}" if spec.steps else f"Leapfrog to state {figure(new)}"
    if split:
        kick = "A whole kick, by the old gradient," if spec.euler else "The second half kick"
        text = f"{kick} makes p = {_vector(path.momentum[new])}. {text}"
    text += f": H − H₀ = {figure(change)}"
    if event["outcome"]:
        text += ". That is a divergence: the step is too long for this place, or left the support."
    elif spec.sampler == "nuts-slice":
        inside = event["weight"] == 0
        text += (
            ", inside the slice, so it counts."
            if inside
            else ", outside the slice: it cannot be chosen."
        )
    elif spec.max_depth:
        text += f", so it weighs exp(H₀ − H) = {figure(float(np.exp(event['weight'])))}."
    else:
        text += ". Exact dynamics would keep H constant."
    return Told(text, (*(() if split else ("kick", "drift")), "second kick", "weigh"))


def _merge(frame: Frame, spec: RunSpec) -> Told:
    event, tree = frame.event, Tree.of(frame)
    logs = tree.log_weights[np.arange(event["left"], event["right"] + 1) - tree.states[0]]
    if np.isneginf(logs).all():
        return Told(f"States {_span(event)} merge, but all are outside the slice.", ("select",))
    # Only the ratio matters, so weights that a float cannot hold are scaled together.
    halves = np.exp(logs - logs.max() * (abs(logs.max()) > _LARGEST_LOG))
    old, new = halves.reshape(2, -1).sum(axis=1)[:: int(tree.doublings[-1]["index"])]
    if spec.sampler == "nuts-slice":
        old, new = int(old), int(new)
    rival, holder = (event["index"], event["other"])[:: 1 if event["outcome"] else -1]
    ending = (
        f"= {_chance(event['probability'])}; u = {_chance(event['uniform'])}: state "
        f"{figure(int(event['index']))} {'takes over' if event['outcome'] else 'stays'}."
    )
    if frame.kind is Kind.SELECT:
        text = (
            f"States {_span(event)} merge. The newer half's candidate, {figure(int(rival))}, "
            f"would replace {figure(int(holder))} with probability "
            f"{figure(new)} / ({figure(old)} + {figure(new)}) "
        )
        return Told(text + ending, ("select",))
    text = (
        f"The subtree joins the path. Its candidate, {figure(int(rival))}, would replace "
        f"{figure(int(holder))} with probability min(1, {figure(new)} / {figure(old)}) "
    )
    return Told(text + ending, ("extend",))


def _u_turn(frame: Frame, spec: RunSpec) -> Told:
    event, merge = frame.event, Tree.of(frame).merges[-1]
    is_whole = merge["kind"] == Kind.EXTEND
    across = (event["left"], event["right"]) != (merge["left"], merge["right"])
    vector = "(q⁺ − q⁻)" if spec.sampler == "nuts-slice" else "the summed momentum ρ"
    text = (
        f"U-turn test{' across the seam,' * bool(across)} on states {_span(event)}: {vector} times "
        f"each end's velocity gives {figure(event['left_product'])} and "
        f"{figure(event['right_product'])}. "
    )
    if not event["outcome"]:
        text += "Both are positive, so the ends are still moving apart."
    elif is_whole:
        text += "An end is heading back, so stop, and keep the candidate."
    else:
        text += "An end is heading back, so stop, and discard this whole doubling."
    return Told(text, ("outer test" if is_whole else "inner test",))


def _propose(frame: Frame, spec: RunSpec) -> Told:
    path, event = frame.recording.path, frame.event
    index = int(event["index"])
    place = f"y = {_vector(path.position[index])}, where log f = {figure(path.log_density[index])}"
    if spec.sampler == "mh":
        return Told(f"Propose {place}, against {figure(path.log_density[0])} here.", ("propose",))
    text = f"Proposal {event['right']:,}, from g: {place} and log M·g = {figure(event['weight'])}."
    if event["right"] > KEPT_PROPOSALS:
        text += f" The {event['right'] - KEPT_PROPOSALS:,} rejections before it are not shown."
    return Told(text, ("propose",))


def _accept(frame: Frame, spec: RunSpec) -> Told:
    event, log_ratio = frame.event, float(frame.event["weight"])
    if spec.steps and frame.recording.draw.divergent:
        return Told("A path that diverges is abandoned, and counts as rejected.", ("accept",))
    ratio = from_log(log_ratio)
    text = {"mh": f"f(y) / f(x) = {ratio}", "rejection": f"f(y) / M·g(y) = {ratio}"}.get(
        spec.sampler, f"ΔH = {figure(-log_ratio)}"
    )
    text += (
        f", so accept with probability {_chance(event['probability'])}; "
        f"u = {_chance(event['uniform'])}: {'accepted' if event['outcome'] else 'rejected'}."
    )
    if spec.skip_metropolis and event["outcome"] and event["uniform"] >= event["probability"]:
        text += " A correct sampler would have rejected it, but the test is switched off."
    if spec.envelope_scale and log_ratio > 1e-9:
        text += " The envelope is violated here, so this region gets too few draws."
    return Told(text, ("accept",))


def _finish(frame: Frame, spec: RunSpec) -> Told:
    recording, chosen = frame.recording, frame.recording.chosen
    place = _vector(recording.position)
    if spec.max_depth:
        low, high = frame.extent
        chance = recording.selection_probabilities()[chosen]
        text = (
            f"After {_count(high - low, 'step')} {_STOPS[Stop(recording.draw.stop)]}. The draw is "
            f"state {figure(chosen)}, at {place}, which had a {chance:.1%} chance."
        )
    elif spec.envelope_scale:
        tries = _count(int(recording.draw.evaluations), "proposal")
        text = f"The draw is {place}, after {tries}. It owes nothing to the last one."
    elif chosen:
        text = f"The proposal was accepted, so the chain moves to {place}."
    else:
        text = f"The proposal was rejected, so the chain stays at {place}, which counts again."
    return Told(text, ("finish",))


_TELLERS: dict[Kind, Callable[[Frame, RunSpec], Told]] = {
    Kind.START: _start,
    Kind.DOUBLING: _doubling,
    Kind.SELECT: _merge,
    Kind.EXTEND: _merge,
    Kind.U_TURN: _u_turn,
    Kind.PROPOSE: _propose,
    Kind.ACCEPT: _accept,
    Kind.FINISH: _finish,
}
