"""Parameters that are known only in combination."""

import math
from itertools import combinations_with_replacement

import numpy as np

from samplers.core.records import Array
from samplers.formatting import figure, listed
from sim.diagnostics.verdict import severity_of
from sim.findings.case import Case
from sim.findings.finding import Finding, Pair
from sim.findings.geometry import Geometry
from sim.findings.words import sentences
from sim.posterior import FILE_ROUNDING, spread

_NARROW = 12.0  # its length over its width; for two parameters, a correlation of 0.993
_MOST_FACTORED, _DRAWS_A_COLUMN = 300, 20  # they bound the time, and a fit by chance
_POINTS, _WIDEST = 24, 0.15  # at which curvature is taken, and the share that may be less narrow
_PART, _MAIN_PART = 0.01, 0.1  # of the largest share or weight, for a parameter to be named
_TIGHT, _SLIGHT = 0.03, 0.05  # a combination's standardised variance; and a weight that is as none
_MOST_WRITTEN, _MOST_EXPANDED = 4, 5  # terms: in words, and in a cubic
_UNFITTED, _BELL = 0.5, 1.3  # of noise: the sd that a cubic leaves, and its sd over its spread
_DEEP = 4.5  # a mean tree depth, which shows that the metric has not absorbed it


def find(case: Case, geometry: Geometry | None) -> Finding | None:
    if not case.has_shape or len(case.names) < 2:
        return None
    found = _by_curvature(geometry) if geometry and geometry.has_gradient else _by_spread(case)
    if found is None:
        return None
    names, ratio = found
    combination, is_straight = _combination(case, names)
    report = case.report
    harms = any(map(case.crawls, names[:_MOST_WRITTEN])) or (
        case.diverges_often and not is_straight
    )
    harms |= case.saturates_often
    is_unmixed = any(each.name in names for each in case.unmixed)
    harms |= is_unmixed and (report.mean_depth > _DEEP or report.saturated > 0)
    known = f"{combination} is" if combination else "A combination of them is"
    evidence = f"{known} known about {figure(ratio, 2)} times better than they are separately."
    advice = f"Sample the combination itself, or give {listed(names)} firmer priors."
    if is_straight:
        advice += " If they are coefficients, centre or decorrelate the predictors."
    if is_straight and harms:
        advice += " A dense or low-rank metric absorbs a straight ridge."
    is_felt = harms or "depth limit" in report.verdict.topics
    evidence = sentences(
        evidence, case.symptoms(names) if is_felt else "The sampler copes with it."
    )
    picture = Pair(case.axis(names[0]), case.axis(names[1]))
    title = f"A ridge in {listed(names)}"
    return Finding("ridge", severity_of(harms), title, tuple(names), evidence, advice, picture)


def _by_curvature(geometry: Geometry) -> tuple[list[str], float] | None:
    """A ridge is narrow nearly everywhere, and a funnel only at one end."""
    points = geometry.points(geometry.spaced(_POINTS))
    stiffness, shares = geometry.stiffest(points, lambda rows: rows * geometry.scales**2)
    usable = np.isfinite(stiffness) & (stiffness > 0)
    if usable.sum() < _POINTS / 2 or np.quantile(stiffness[usable], _WIDEST) < _NARROW:
        return None
    shares = shares[usable].mean(axis=0)
    order = np.argsort(-shares)[: geometry.case.MOST_NAMED]
    names = [geometry.owners[at] for at in order if shares[at] > _PART * shares.max()]
    names = [name for name in names if name in geometry.case.names]
    return (names, float(np.median(stiffness[usable]))) if len(names) > 1 else None


def _by_spread(case: Case) -> tuple[list[str], float] | None:
    """The first column that those before it predict closely, but not as they would a quantity
    that is computed from them."""
    metric = None if case.knows_declared else case.draws.inverse_metric(0)
    count = min(_MOST_FACTORED, len(case.pooled) // _DRAWS_A_COLUMN, len(case.names))
    if metric is not None:  # Stan writes the parameters first
        count = min(count, sum(at < metric.shape[-1] for at in case.places))
    for values in (case.values[..., :count], np.log(np.abs(case.values[..., :count]))):
        if count < 2 or not np.isfinite(values).all():
            return None
        centred = (values - values.mean(axis=1, keepdims=True)).reshape(-1, count)
        sds = centred.std(axis=0)
        floors = FILE_ROUNDING * (np.abs(values).mean(axis=(0, 1)) + 1) / sds
        columns, basis, kept = np.nan_to_num(centred / sds), centred[:, :0], list[int]()
        for at, column in enumerate(columns.T):
            case.progress.check()
            rest = column - basis @ (basis.T @ column)
            if not (width := rest.std()) > floors[at]:
                continue
            if width * _NARROW < math.sqrt(2):
                weights = np.abs(np.linalg.lstsq(columns[:, kept], column)[0])
                order = np.argsort(-weights)[: case.MOST_NAMED]
                main = [kept[i] for i in order if weights[i] > _MAIN_PART * weights.max()]
                names = [case.names[each] for each in (*main, at)]
                is_sampled = metric is not None or case.knows_declared or case.slow & set(names)
                given = values.reshape(-1, count)[:, main[:_MOST_EXPANDED]]
                if (is_sampled or len(main) <= 2) and _is_noise(rest, given):
                    return names, math.sqrt(2) / float(width)
                continue
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
            kept.append(at)
    return None


def _is_noise(rest: Array, given: Array) -> bool:
    """What is left of a smooth function is a polynomial in its arguments, and is skewed."""
    given = np.column_stack([np.ones(len(given)), (given - given.mean(axis=0)) / given.std(axis=0)])
    triples = combinations_with_replacement(range(given.shape[1]), 3)
    terms = np.column_stack([given[:, it].prod(axis=1) for it in triples])
    left = rest - terms @ np.linalg.lstsq(terms, rest)[0]
    return bool(left.std() > _UNFITTED * rest.std() and rest.std() < _BELL * spread(rest))


def _combination(case: Case, names: list[str]) -> tuple[str, bool]:
    """A sum or else a product that is nearly constant, if there is one; and whether it is a sum."""
    values = case.pooled[:, [case.names.index(name) for name in names]]
    for is_sum, columns in ((True, values), (False, np.log(np.abs(values)))):
        if not np.isfinite(columns).all() or not (sds := columns.std(axis=0)).all():
            continue
        variances, axes = np.linalg.eigh(np.corrcoef(columns.T))
        if variances[0] < _TIGHT:
            terms = [(names[i], a / sds[i]) for i, a in enumerate(axes[:, 0]) if abs(a) > _SLIGHT]
            return _written([(name, w / terms[0][1]) for name, w in terms], is_sum), is_sum
    return "", False


def _written(terms: list[tuple[str, float]], is_sum: bool) -> str:
    text = ""
    for name, weight in terms[:_MOST_WRITTEN]:
        size = "" if abs(abs(weight) - 1) < _SLIGHT else figure(abs(weight), 2)
        sign = ("+−" if is_sum else "×/")[int(weight < 0)]
        term = f"{size} {name}".strip() if is_sum else "^".join(filter(None, [name, size]))
        text += f" {sign} {term}" if text else term
    return f"{text} + …" if len(terms) > _MOST_WRITTEN else text
