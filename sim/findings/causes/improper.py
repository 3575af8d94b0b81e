"""A parameter that drifts without limit, where the density does not fall."""

from itertools import islice

import numpy as np

from samplers.core.records import Array
from samplers.formatting import figure, listed
from sim.diagnostics.verdict import severity_of
from sim.findings.case import Case
from sim.findings.finding import Axis, Finding, Trace
from sim.findings.geometry import Geometry
from sim.findings.words import sentences
from sim.posterior import spread

_LOG_RUNGS = np.array([15.0, 22.0, 30.0, 60.0, 120.0])  # where the coordinate is a log or a logit
_RUNGS = 10.0 ** np.array([3.0, 9.0, 20.0, 30.0])  # the last two are past any prior's scale
_LOG_SLACK, _SLACK = 0.01, 0.1  # a fall in log mass between the last two rungs that is no fall
_LOST = 20.0  # a fall in log mass after which a plateau does not matter
_MOST_PROBED, _RAYS = 200, 6  # coordinates, and directions; they bound the time
_LOOSE, _FAR, _ABSURD = 10, 1e6, 1e40  # sizes: that may be running off, that has, and beyond doubt
_STRAIGHT = 0.3  # how far the slopes of a power law may differ, as a share
_VAST_LOG_RANGE, _COSTLESS = 100, 0.3  # of a drift; and the fall in mean log density along it


def find(case: Case, geometry: Geometry | None) -> Finding | None:
    if geometry is None:
        return None
    target, points, stopped = geometry.target, geometry.anywhere(), case.report.stopped
    if not len(points):
        return None
    reach = np.abs(points).max(axis=0)
    order = np.argsort(-reach, kind="stable")[:_MOST_PROBED].tolist()
    is_mapped = np.array(target.sampled_parameters) != np.array(geometry.owners)
    base = points[np.abs(points).max(axis=1).argmin()]
    level = float(target.log_values(base))

    def holds_up(rows: Array, widths: Array, slack: float) -> bool:
        """Whether the mass far out neither falls away nor is negligible."""
        case.progress.check()
        mass = target.log_values(rows) + np.log(widths)
        mass = mass[np.isfinite(mass)] if slack == _LOG_SLACK else mass  # a log overflows early
        return bool(len(mass) > 1 and mass[-1] >= max(mass[-2] - slack, level - _LOST))

    def is_open(at: int, sign: int) -> bool:
        rungs = _LOG_RUNGS if is_mapped[at] else _RUNGS
        rows = np.tile(base, (len(rungs), 1))
        rows[:, at] = sign * rungs
        if is_mapped[at] and (sign * points[:, at]).max() > rungs[2] and case.slow:
            # Farther out, rounding may have stopped the chains. So far it is a power law.
            slopes = np.diff(target.log_values(rows[:3])) / np.diff(rungs[:3])
            if slopes.min() > 0 and np.ptp(slopes) < _STRAIGHT * slopes.min():
                return True
        return holds_up(
            rows, *((np.ones(len(rungs)), _LOG_SLACK) if is_mapped[at] else (rungs, _SLACK))
        )

    ways = {at: signs for at in order if (signs := [s for s in (1, -1) if is_open(at, s)])}
    if ways:
        first = next(iter(ways))
        way = "either way" if len(ways[first]) > 1 else "up" if ways[first][0] > 0 else "down"
        far = _LOG_RUNGS[1] if is_mapped[first] else _RUNGS[-1]
        how = f"as {target.sampled_parameters[first]} goes {way}, even to a size of {far:g}"
    elif case.is_ill:  # they may run off together, as in a separated regression
        free = (reach > _LOOSE) & ~is_mapped
        rays = (np.where(free, np.outer(_RUNGS, p / np.abs(p).max()), p) for p in points[:_RAYS])
        if not free.any() or not any(holds_up(rows, _RUNGS, _SLACK) for rows in rays):
            return None
        ways = {at: [] for at in order if free[at]}
        how = f"as they grow together, even to a size of {_RUNGS[-1]:g}"
    else:
        return None

    names, first = [geometry.owners[at] for at in ways], next(iter(ways))
    has_drifted = bool(case.report.verdict.level == "problem" or reach[first] > _FAR)
    went = f"{target.sampled_parameters[first]} reached a size of {figure(float(reach[first]))}."
    evidence = sentences(
        f"The density does not fall away {how}, so it has no finite area.",
        went if has_drifted else "The chains have not yet found that region.",
        case.symptoms(names),
    )
    return _finding(names, evidence, has_drifted, bool(stopped))


def find_drift(case: Case, geometry: Geometry | None) -> Finding | None:
    """Far from settling, over a vast range, and at no cost in log density."""
    density, names = case.statistic("log_density"), []
    if geometry or density is None or not case.has_chains:
        return None
    columns = dict(zip(case.names, np.moveaxis(case.values, -1, 0), strict=True))
    overflowed = (each.name for each in case.declared if np.isnan(each.estimate.mean))
    for name in islice(overflowed, case.MOST_NAMED):  # not among the columns
        columns[name] = case.draws.values(name, case.start, case.stop)[:, :: case.stride]
    for name, values in columns.items():
        if not np.isfinite(values).all():
            continue
        if np.abs(values).max() < _FAR and np.abs(values).min() > 1 / _ABSURD:
            continue
        sizes, widths = np.abs(values).ravel(), spread(values, axis=1)
        is_vast = not np.median(widths) < _FAR and np.ptp(values) > np.median(sizes)
        is_vast |= values.min() > 0 and np.ptp(np.log(sizes)) > _VAST_LOG_RANGE
        is_loose = is_vast and (case.crawls(name) or np.median(sizes) > _ABSURD)
        low, high = (density[part].mean() for part in np.array_split(np.argsort(sizes), 2))
        if is_loose and high > low - _COSTLESS and (name in case.slow or case.report.divergences):
            names.append(name)
    if not names:
        return None
    values = columns[names[0]]
    evidence = (
        f"{names[0]} wandered from {figure(values.min())} to {figure(values.max())} without "
        "settling, and the log density did not fall as it went."
    )
    return _finding(names, sentences(evidence, case.symptoms(names)), True, False)


def _finding(names: list[str], evidence: str, has_drifted: bool, stopped: bool) -> Finding:
    return Finding(
        "improper",
        severity_of(has_drifted),
        f"An improper density in {listed(names)}",
        tuple(names),
        evidence,
        f"Give {listed(names)} a proper prior, on a plausible scale. More draws will not help.",
        Trace(Axis(names[0], "symlog"), with_warmup=stopped),
    )
