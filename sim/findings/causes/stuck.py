"""A chain that does not move."""

import numpy as np

from samplers.formatting import figure
from sim.diagnostics.verdict import Flag
from sim.findings import words
from sim.findings.case import Case
from sim.findings.finding import Axis, Finding, Trace
from sim.findings.geometry import UNSTABLE, Geometry
from sim.findings.remedies import remedy
from sim.posterior import spread

_SELDOM, _LONG, _TINY = 0.02, 0.25, 0.01  # shares: of moves, of the run, of the others' spread
_SHORTEST_HALT = 50  # draws; a random walk that mixes can pause for fewer


def find(case: Case, geometry: Geometry | None) -> Finding | None:
    if not case.has_chains or not case.is_ill:
        return None
    names = [each.name for each in case.unmixed or case.declared][: case.MOST_NAMED]
    stuck, what = list(range(case.draws.chains)), "never moved"
    if case.names:
        stuck, what = _still(case)
    elif "stuck" not in case.report.verdict.topics:
        return None
    if not stuck:
        return None
    advice = remedy(Flag("stuck", "problem", what), case.report)
    evidence = f"{words.chains(stuck).capitalize()} {what}."
    if geometry and geometry.has_gradient:
        sharpness, has_step = geometry.sharpness([(stuck[0], case.stop - 1)])
        if has_step and sharpness[0] > UNSTABLE:
            times = figure(sharpness[0] / UNSTABLE, 2)
            evidence += f" The step is {times} times too long to be stable there."
    title = "A stuck chain" if len(stuck) == 1 else "Stuck chains"
    evidence = words.sentences(evidence, case.symptoms(names))
    picture = Trace(Axis(names[0]), stuck[0])
    return Finding("stuck", "problem", title, tuple(names), evidence, advice, picture)


def _still(case: Case) -> tuple[list[int], str]:
    # Generated quantities change while the chain stands still, so most columns need not.
    changed = np.diff(case.values, axis=1) != 0
    is_mixed = not case.knows_declared and case.draws.origin.uses_gradient
    moves = changed[..., 0] if is_mixed else changed.any(axis=-1)
    steps, spreads = moves.shape[1], spread(case.values, axis=1)
    longest = np.array([np.diff([-1, *np.flatnonzero(row), steps]).max() for row in moves])
    if stuck := np.flatnonzero(moves.mean(axis=1) < _SELDOM).tolist():
        return stuck, f"moved in at most {moves[stuck].sum(axis=1).max():,} of {steps:,} steps"
    if stuck := np.flatnonzero(longest > max(_LONG * steps, _SHORTEST_HALT)).tolist():
        return stuck, f"stood still for up to {longest.max() * case.stride:,} draws on end"
    shares = np.median(spreads / np.median(spreads, axis=0), axis=1)
    stuck = np.flatnonzero(shares < _TINY).tolist()
    return stuck, f"covered under {_TINY:.0%} of the range that the others did"
