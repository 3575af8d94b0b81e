"""Curvature that changes with one parameter, so that no one step size suits its whole range."""

import math
from collections import Counter

import numpy as np

from samplers.core.records import Array, Records
from samplers.formatting import figure, listed
from sim.diagnostics.verdict import severity_of
from sim.findings.case import Case, ranks, variable
from sim.findings.finding import Finding, Pair, Trace
from sim.findings.geometry import UNSTABLE, Geometry
from sim.findings.hierarchy import hierarchy
from sim.findings.words import sentences
from sim.posterior import spread

_POINTS, _DIVERGENT_POINTS, _FEWEST_POINTS = 160, 40, 40  # at which the curvature is taken
# Curvature depends on a scale in nearly every model, so it is the range of √λ that matters.
_WIDE, _VAST = 2.0, 3.5  # beside divergences or a low E-BFMI, and without them
_SQUEEZED = 2.5  # a ratio of spreads, where the divergences already point to one end
_NECK, _MOUTH = 0.1, 0.3  # the shares of the draws that stand for each end
_LINKED, _DENSE_NECK = 0.5, 0.6  # rank correlations of the scale: with curvature, with log density
_TIED = 0.8  # a rank correlation at which a column is taken to be computed from the scale
_SCALED = 0.6  # of the strongest link of a gradient to the scale, which the others must reach
_FEWEST_DIVERGENT, _SURE, _SHIFTED = 3, 3, 0.4  # that point to an end: a count, errors and sds
_MOST_TRIED = 5  # scales


def find(case: Case, geometry: Geometry | None) -> Finding | None:
    if not case.has_shape or len(case.names) < 2:
        return None
    if not (case.divergent or case.slow or case.has_low_bfmi):
        return None
    return _by_curvature(geometry) if geometry and geometry.has_gradient else _by_spread(case)


def _by_curvature(geometry: Geometry) -> Finding | None:
    case, every = geometry.case, math.ceil(len(geometry.case.divergent) / _DIVERGENT_POINTS)
    places = geometry.spaced(_POINTS) + case.divergent[:: every or 1]
    sharpness, has_step = geometry.sharpness(places)
    # Each chain has its own step, so a chain that stays in the neck shows only in common units.
    level = geometry.stiffest(geometry.points(places), lambda rows: rows * geometry.scales**2)[0]
    usable = (sharpness > 0) & (level > 0) & np.isfinite(sharpness * level)
    if usable.sum() < _FEWEST_POINTS:
        return None
    places = [place for place, kept in zip(places, usable, strict=True) if kept]
    sharpness, level = sharpness[usable], np.log(level[usable])
    values = np.array(
        [case.draws.read(c, at, at + 1, slice(None))[0, case.places] for c, at in places]
    )
    distinct = np.unique(values, axis=0, return_index=True)[1]  # a stuck chain counts once
    column = int(np.abs(ranks(level[distinct]) @ ranks(values[distinct])).argmax())
    name, own, points = case.names[column], values[:, column], geometry.points(places)
    # The parameter's own curvature is much the same everywhere, and would mask that of the rest.
    variances = np.where(np.array(geometry.owners) == name, 0.0, geometry.scales**2)
    rest = np.log(geometry.stiffest(points, lambda rows: rows * variances)[0])
    level = np.where(np.isfinite(rest), rest, level)
    link = float(ranks(level) @ ranks(own)) / len(own)
    side = -np.sign(link)
    order = np.argsort(side * own)  # from the neck outward
    neck, mouth = _ends(order)
    ratio = math.exp(np.median(level[neck]) - np.median(level[mouth]))
    is_slow = name in case.slow or case.has_low_bfmi
    if abs(link) < _LINKED or ratio < (_WIDE if case.divergent or case.has_low_bfmi else _VAST):
        return None
    if not case.divergent and not is_slow:
        return None

    end = "low" if side > 0 else "high"
    evidence = (
        f"The density is {figure(ratio, 2)} times narrower where {name} is {end} "
        f"(rank correlation with curvature {figure(link, 2)})."
    )
    band = None
    if has_step and (edge := _unstable_from(side * own[order], sharpness[order])) is not None:
        band = (-math.inf, edge) if side > 0 else (-edge, math.inf)
        evidence += (
            f" This step size is unstable where {name} is {'below' if side > 0 else 'above'} about "
            f"{figure(side * edge, 2)}, so that region is under-explored."
        )
    elif has_step:
        evidence += f" There ε√λ reaches {figure(sharpness.max(), 2)}; a step is unstable from 2."
    pull = np.abs(geometry.gradients(points))
    follows = side * ranks(own) @ ranks(pull) / len(own)
    scaled = [
        geometry.owners[at] for at in np.argsort(follows) if follows[at] < _SCALED * follows.min()
    ]
    is_grave = case.diverges_often or is_slow or ratio > _VAST
    return _finding(case, geometry, name, scaled, evidence, is_grave, side, band)


def _ends(order: Records) -> tuple[Records, Records]:
    return order[: int(_NECK * len(order))], order[-int(_MOUTH * len(order)) :]


def _unstable_from(values: Array, sharpness: Array) -> float | None:
    """`values` rise from the neck. If the draws stop just short of instability, the trend says."""
    excess = np.cumsum(np.where(sharpness > UNSTABLE, 2, -1))
    if excess.max() > 0:
        return float(values[excess.argmax()])
    near = slice(len(values) // 4)
    is_log = values[0] > 0
    slope, start = np.polyfit(
        np.log(values[near]) if is_log else values[near], np.log(sharpness[near]), 1
    )
    if slope >= 0 or sharpness[near].max() < UNSTABLE / 2:
        return None
    edge = (math.log(UNSTABLE) - start) / slope
    return float(np.exp(edge) if is_log else edge)


def _by_spread(case: Case) -> Finding | None:
    """Others are squeezed at one end of a parameter, and the sampler is in trouble at that end."""
    values, density = case.pooled, case.statistic("log_density")
    flags, ranked, count = case.statistic("divergent"), ranks(case.pooled), len(case.pooled)
    leads = np.zeros(len(case.names))  # positive where the trouble is at the low end
    if flags is not None and flags.sum() >= _FEWEST_DIVERGENT:
        shifts = -ranked[flags].mean(axis=0)
        leads = np.where(
            np.abs(shifts) > max(_SURE / math.sqrt(flags.sum()), _SHIFTED), shifts, 0.0
        )
    is_placed = bool(leads.any())
    if not is_placed and density is not None:  # a neck has a high density, and is left slowly
        links = -(ranks(density) @ ranked) / count
        is_slow = np.array([name in case.slow or case.has_low_bfmi for name in case.names])
        leads = np.where(is_slow & (np.abs(links) > _DENSE_NECK), links, 0.0)
    # Neighbours in an array are squeezed together, even while their common mean roams.
    kin = np.flatnonzero(
        [variable(a) == variable(b) for a, b in zip(case.names, case.names[1:], strict=False)]
    )
    others = np.hstack([values, values[:, kin + 1] - values[:, kin]])
    owners = [*range(len(case.names)), *kin.tolist()]
    # A quantity derived from the scale ties with it, and comes later.
    for column in np.argsort(-np.abs(leads).round(2), kind="stable")[:_MOST_TRIED].tolist():
        if not leads[column]:
            break
        side, name = np.sign(leads[column]), case.names[column]
        neck, mouth = _ends(np.argsort(side * values[:, column]))
        ratios = spread(others[mouth]) / spread(others[neck])
        is_apart = np.abs(ranked[:, column] @ ranked)[owners] < _TIED * count
        ratios = np.where(is_apart & np.isfinite(ratios), ratios, 0.0)
        if ratios.max() < (_SQUEEZED if is_placed else _VAST):
            continue
        best = np.argsort(-ratios)
        scaled = list(dict.fromkeys(case.names[owners[at]] for at in best if ratios[at] > _WIDE))
        end = "low" if side > 0 else "high"
        times = f"{figure(ratios.max(), 2)} times"
        evidence = f"The spread of {variable(scaled[0])} is {times} less where {name} is {end}."
        band = None
        if is_placed and flags is not None:
            edge = float(side * np.quantile(side * values[flags, column], 0.75))
            band = (-math.inf, edge) if side > 0 else (edge, math.inf)
            share = np.mean(side * values[:, column] <= side * edge)
            evidence += (
                f" Three in four divergences have {name} {'below' if side > 0 else 'above'} "
                f"{figure(edge, 2)}, against {share:.0%} of all draws."
            )
        is_grave = is_placed or name in case.slow
        return _finding(case, None, name, scaled, evidence, is_grave, side, band)
    return None


def _finding(
    case: Case,
    geometry: Geometry | None,
    name: str,
    scaled: list[str],
    evidence: str,
    is_grave: bool,
    side: float,
    band: tuple[float, float] | None,
) -> Finding:
    scale, found = variable(name), hierarchy(case.posterior, name)
    scaled = [each for each in scaled if each != name]
    sizes = Counter(map(variable, scaled))
    first = found.effects if found else max(sizes, key=sizes.__getitem__, default="")
    scaled.sort(key=lambda each: variable(each) != first)
    what = first if sizes[first] > 1 or not scaled else listed(scaled)
    other = "Or use the `walnuts` sampler, which shortens its steps where it must."
    if found and not found.is_centred and side < 0:
        advice = (
            f"Where {name} is high the data pin {first} down. If that is most of its range, "
            f"centre: sample {scale} * {first} itself. If not, raise the target acceptance."
        )
    elif what and (found.is_centred if found else side > 0):
        advice = (
            f"If {name} sets the scale of {what}, non-centre: sample standard normals, and build "
            f"{what} from them, that scale, the mean and any correlation. {other}"
        )
    else:
        advice = f"Reparameterise, or give {name} a prior that keeps it from that end. {other}"
    x, label = case.axis(name), "unstable" if geometry else "most divergences"
    picture = Pair(x, case.axis(scaled[0]), band, label if band else "") if scaled else Trace(x)
    evidence = sentences(evidence, case.symptoms([name]))
    names, title = (name, *scaled)[: case.MOST_NAMED], f"A funnel in {name}"
    return Finding("funnel", severity_of(is_grave), title, names, evidence, advice, picture)
