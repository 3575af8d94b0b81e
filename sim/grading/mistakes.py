"""The likely mistake in a biased sampler, where what it was seen to do points to one."""

import numpy as np

from samplers.function.examinee import Proposals
from sim.grading.invariance import Bias

_FEWEST = 100  # proposals of a kind, for their rate of acceptance to mean something
_ERRORS = 4.0  # standard errors within which a rate is taken to be Metropolis's
_ONE_A_STEP = 1.02  # proposals a step, at most, if there is just one
_CLEAR = 0.15  # a difference between two rates that is no chance, among so many

OUTSIDE = "it moves to points of zero density; such a proposal must be rejected"
OLD_VALUES = (
    "the conditionals have the wrong correlation, or each coordinate is drawn given the others' "
    "old values; a Gibbs sweep must use each new value at once"
)
ONE_TARGET = "it never calls target; if it is meant for one target, grade it with --target"
ONE_ARRAY = "every row of the chain is the same array, changed in place; append a copy"
NO_TEST = "every proposal is accepted, so the Metropolis test is missing or cannot fail"
UPSIDE_DOWN = (
    "moves downhill are accepted more often than moves uphill: the ratio is upside down, or "
    "log densities are divided rather than subtracted"
)
GREEDY = "no move downhill is accepted; compare log(u), not u, with a difference of log densities"
REDRAWING = (
    "a proposal outside the support is drawn again; it must count as a rejection, or the edge "
    "gets too few draws"
)
NO_REPEAT = (
    "a rejection is not counted: the chain must repeat the current point, not try again or "
    "leave it out"
)
NO_HASTINGS = (
    "the test uses only f(new)/f(old), but the proposal is not symmetric, as one that drifts, "
    "scales with the point, or is clipped or redrawn at an edge is not; it needs the Hastings ratio"
)
NO_HASTINGS_OR_ENERGY = (
    "the test uses only f(new)/f(old), but the proposal follows the gradient; it needs the "
    "Hastings ratio or, in HMC, the kinetic energy"
)


def likely_mistake(bias: Bias, seen: Proposals, is_chosen: bool) -> str:
    """Empty if the evidence fits none of them. `is_chosen` says whether the target was."""
    if bias.feature is None:
        return OUTSIDE
    if not len(seen.rises) and not seen.uses_gradient:
        if not is_chosen:
            return ONE_TARGET
        return OLD_VALUES if bias.feature.kind == "correlation" and bias.is_alone else ""
    if not len(seen.rises):
        return NO_TEST if seen.moves == seen.steps else ""
    if seen.are_accepted.sum() < seen.moves:  # it moves to other points than it asks about
        return ""
    is_inside = np.isfinite(seen.rises)
    rises, accepted = seen.rises[is_inside], seen.are_accepted[is_inside]
    up, down, chances = accepted[rises > 0], accepted[rises < 0], np.exp(rises[rises < 0])
    if min(len(up), len(down)) < _FEWEST and len(down) < 10 * _FEWEST:
        return ""
    is_single = len(rises) <= _ONE_A_STEP * seen.steps
    if is_single and accepted.all():
        return NO_TEST
    if is_single and not down.any():
        return GREEDY
    if is_single and len(up) >= _FEWEST and down.mean() > up.mean() + _CLEAR:
        return UPSIDE_DOWN
    error = np.sqrt((chances * (1 - chances)).sum() + 1)
    if not up.all() or abs(down.sum() - chances.sum()) > _ERRORS * error:
        return ""
    if not is_single or not seen.repeats:
        return NO_REPEAT
    if len(seen.rises) > _ONE_A_STEP * seen.steps:
        return REDRAWING
    return NO_HASTINGS_OR_ENERGY if seen.uses_gradient else NO_HASTINGS
