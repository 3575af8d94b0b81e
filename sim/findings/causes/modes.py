"""Chains that each mix, in different places."""

import numpy as np

from samplers.core.records import Array, Records
from samplers.formatting import figure
from sim.diagnostics.estimate import bulk_ess
from sim.findings import words
from sim.findings.case import Case, variable
from sim.findings.finding import Axis, Finding, Pair, Trace
from sim.findings.geometry import Geometry
from sim.posterior import spread

_DEEP = 5.0  # how much thinner the draws lie in a valley than on either side of it
_SETTLED = 15.0  # the ESS of a stay in which a chain has mixed
_LIVELY = 0.1  # of the liveliest chain's moves; with fewer, its repeats would pass for a mode
_MOST_TRIED = 60  # columns, which bound the time
_MARKS, _MARGIN = 50, 3  # quantiles between which a valley is sought; and those left at each end
_SELDOM, _LONGEST_IACT = 0.05, 50  # of the moves, that cross the valley; and in a settled stay
_AS_HIGH, _FAR_LOWER = 2, 20  # gaps in log density, the second beyond one for each dimension


def find(case: Case, geometry: Geometry | None) -> Finding | None:
    if not case.has_chains:
        return None
    cuts = {}
    for name in (each.name for each in case.unmixed[:_MOST_TRIED]):
        case.progress.check()
        values = case.values[..., case.names.index(name)]
        moves = np.count_nonzero(np.diff(values, axis=1), axis=1)
        values = values[moves >= _LIVELY * moves.max()]
        if (valley := _valley(values.ravel())) and _mixes_on_both_sides(values, valley[1]):
            cuts[name] = valley
    if not cuts:
        return None
    names = sorted(cuts, key=lambda name: -cuts[name][0])
    values = case.values[..., case.names.index(names[0])]
    above = values > cuts[names[0]][1]
    low, high = (figure(float(np.median(values[side]))) for side in (~above, above))
    if crossings := np.count_nonzero(np.diff(above, axis=1)):
        where = f"near {low} or near {high}, and the chains crossed only {crossings:,} times"
    else:
        lower, upper = (np.flatnonzero(side[:, 0]).tolist() for side in (~above, above))
        where = f"near {low} in {words.chains(lower)}, and near {high} in {words.chains(upper)}"
    evidence, gap = f"The chains mix in separate places: {names[0]} is {where}.", 0.0
    if (density := case.statistic("log_density")) is not None:
        gap = float(np.median(density[above.ravel()]) - np.median(density[~above.ravel()]))
        evidence += f" Their log densities differ by {figure(abs(gap), 2)}."
    pair = [Axis(name) for name in dict.fromkeys([*names, *case.names])][:2]
    return Finding(
        "modes",
        "problem",
        f"Separate modes in {words.listed(names)}",
        tuple(names),
        words.sentences(evidence, case.symptoms(names)),
        _cure(case, names, above.ravel(), gap),
        Pair(pair[0], pair[1], by_chain=True) if len(pair) > 1 else Trace(pair[0]),
    )


def _valley(values: Array) -> tuple[float, float] | None:
    """The depth and place of the deepest stretch in which the draws lie thin."""
    marks = np.quantile(values, np.linspace(0.01, 0.99, _MARKS))
    widths = np.diff(marks)
    inner = np.arange(_MARGIN, len(widths) - _MARGIN)
    sides = np.array([max(np.median(widths[:at]), np.median(widths[at + 1 :])) for at in inner])
    depths = np.where(sides > 0, widths[inner] / sides, 0.0)
    depth, at = float(depths.max()), inner[depths.argmax()]
    return (depth, marks[at : at + 2].mean()) if depth > _DEEP else None


def _mixes_on_both_sides(values: Array, cut: float) -> bool:
    """Chains that wander, or stand still, also leave gaps."""
    if np.count_nonzero(np.diff(values > cut, axis=1)) > _SELDOM * values.size:
        return False
    for side in (values > cut, values <= cut):
        stays = (chain[within] for chain, within in zip(values, side, strict=True))
        long = (it for it in stays if len(it) > _SETTLED)
        if not any(bulk_ess(it[None]) > max(_SETTLED, len(it) / _LONGEST_IACT) for it in long):
            return False
    return True


def _cure(case: Case, names: list[str], above: Records, gap: float) -> str:
    name, weigh = names[0], "The share of chains in a mode says nothing of its weight."
    kin = [at for at, each in enumerate(case.names) if variable(each) == variable(name)]
    kin = kin if len(kin) > 1 else [case.names.index(each) for each in names]
    one, other = case.pooled[above][:, kin], case.pooled[~above][:, kin]
    slack = 2 * spread(one).max()
    first, second = np.median(one, axis=0), np.median(other, axis=0)
    if len(kin) > 1 and np.abs(np.sort(first) - np.sort(second)).max() < slack:
        what = variable(name) if "[" in name else words.listed(names)
        return f"The labels have switched. Order {what}, as Stan's `ordered` does, so each has one."
    if np.abs(np.abs(first) - np.abs(second)).max() < slack and abs(gap) < _AS_HIGH:
        half = f"{name} positive" if len(kin) == 1 else "a sum of those that flip positive"
        return f"The modes mirror each other. If the sign means nothing, keep {half}."
    if abs(gap) > _FAR_LOWER + len(case.names):
        return (
            f"One mode is far lower, and may hold no mass: start every chain where {name} is "
            f"{'high' if gap > 0 else 'low'}, or use a prior that rules the other out. {weigh}"
        )
    return f"Use the `tempering` sampler, which crosses between modes. {weigh}"
