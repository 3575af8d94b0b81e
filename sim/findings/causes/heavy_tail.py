"""Tails so heavy that a mean or an sd cannot be estimated."""

import numpy as np

from samplers.core.records import Array
from samplers.formatting import listed
from sim.diagnostics.pareto import pareto_k
from sim.diagnostics.verdict import severity_of
from sim.findings.case import Case
from sim.findings.finding import Axis, Finding, Trace
from sim.findings.geometry import Geometry
from sim.findings.words import sentences

_NO_VARIANCE, _NO_MEAN = 0.5, 0.7  # Pareto k, as in Vehtari et al. (2024)
_SLACK = 0.02  # so that a tail at exactly the first, such as a t with 2 degrees of freedom, counts
_FEWEST, _MOST_FITTED = 400, 10  # distinct draws, which give a tail of 60; and columns
_BASES, _LOG_REACH, _REACH = 5, (2.0, 5.0), (5.0, 100.0)  # draws, and how far past them to probe
_WIDE = 2.4  # the 99% over the 90% distance from the median: 1.6 if normal, 2 if exponential


def find(case: Case, geometry: Geometry | None) -> Finding | None:
    if not case.has_shape or len(case.pooled) < _FEWEST or not case.names:
        return None
    offsets = case.pooled - np.median(case.pooled, axis=0)
    distances = np.abs(offsets)
    middle, near, far = np.quantile(distances, [0.5, 0.9, 0.99], axis=0)
    widths, found = np.nan_to_num(far / near), {}
    for at in (at for at in np.argsort(-widths)[:_MOST_FITTED].tolist() if widths[at] > _WIDE):
        case.progress.check()
        if len(np.unique(distances[:, at])) < _FEWEST:
            continue
        # Chains seldom reach far into such a tail, so the fit to their largest draws runs low.
        ways = [(pareto_k(np.unique(distances[:, at])), "by its largest draws")]
        if geometry:
            ways += [(_of_density(geometry, case.names[at]), "by how slowly the density falls")]
        else:
            ways += [(_of_flanks(offsets[:, at]), "by its 90% and 97.5% points on both sides")]
        if heavy := [(k, way) for k, way in ways if _NO_VARIANCE - _SLACK < k < np.inf]:
            found[case.names[at]] = max(heavy)
    if not found:
        return None
    names = sorted(found, key=lambda name: -found[name][0])
    at, (k, way) = case.names.index(names[0]), found[names[0]]
    harmed = case.slow | {each.name for each in case.unmixed[:1]}
    evidence = (
        f"The tail of {names[0]} has a Pareto k of {k:.2f}, {way}. From {_NO_VARIANCE} an sd "
        f"cannot be estimated, and from {_NO_MEAN} nor can a mean. Its farthest draw lies "
        f"{distances[:, at].max() / middle[at]:,.0f} times as far out as a typical one."
    )
    return Finding(
        "heavy-tail",
        severity_of(not harmed.isdisjoint(names)),
        f"A heavy tail in {listed(names)}",
        tuple(names),
        sentences(evidence, case.symptoms(names)),
        f"Report the median and quantiles of {listed(names)}, not the mean and sd. If such values "
        "are implausible, use a prior with lighter tails; if the chains crawl there, sample a "
        "light-tailed variable and transform it.",
        Trace(Axis(names[0], "log" if case.pooled[:, at].min() > 0 else "symlog")),
    )


def _of_density(geometry: Geometry, name: str) -> float:
    """Beyond the draws, with the rest held still, the mass past x falls as x^(−1/k)."""
    target, bases = geometry.target, geometry.anywhere(_BASES)
    if name not in geometry.owners or not len(bases):
        return np.nan
    at, column = geometry.owners.index(name), geometry.names.index(name)
    seen, heaviest = geometry.typical[..., at], np.nan
    centre, reach = np.nanmedian(seen), np.nanmax(seen) - np.nanmin(seen)
    is_mapped = target.sampled_parameters[at] != name
    steps = reach / 2 + np.array(_LOG_REACH) if is_mapped else reach * np.array(_REACH)
    for sign in (1, -1):
        rows = np.repeat(bases[:, None], 2, axis=1)
        rows[..., at] = centre + sign * steps
        mass = target.log_values(rows) + (0.0 if is_mapped else np.log(steps))
        sizes = np.log(np.abs(target.reported(rows)[..., column]))
        if (np.diff(sizes) > 1).all() and (np.diff(mass) < 0).all():
            heaviest = np.fmax(heaviest, np.median(-np.diff(sizes) / np.diff(mass)))
    return float(heaviest)


def _of_flanks(offsets: Array) -> float:
    """Nearer in, a merely skewed density looks as heavy on one side, but not on both. An
    exponential tail gives 0.45 here and a Cauchy one 1, so only a large figure is believed."""
    far_low, low, high, far_high = np.quantile(offsets, [0.025, 0.1, 0.9, 0.975])
    each = np.log([far_low / low, far_high / high]) / np.log(4)
    return float(each.mean()) if each.min() > _NO_VARIANCE and each.mean() > _NO_MEAN else np.nan
