"""Parameters that are known only in combination."""

from itertools import combinations_with_replacement

import numpy as np

from samplers.core.records import Array
from samplers.formatting import figure
from sim.findings.case import Case
from sim.findings.finding import Finding, Pair
from sim.findings.geometry import Geometry
from sim.findings.words import listed, sentences
from sim.posterior import spread

_NARROW = 12.0  # its length over its width; for two parameters, a correlation of 0.993
_MOST_FACTORED, _MOST_NAMED = 300, 12
_DEEP = 4.5  # a mean tree depth, which shows that the metric has not absorbed it
_ROUNDING = 1e-5  # of a value, as files hold it


def find(case: Case, geometry: Geometry | None) -> Finding | None:
    if not case.has_shape or len(case.names) < 2:
        return None
    found = _by_curvature(geometry) if geometry and geometry.has_gradient else _by_spread(case)
    if found is None:
        return None
    names, ratio = found
    combination, is_straight = _combination(case, names)
    report = case.report
    harms = any(map(case.crawls, names[:4])) or (case.diverges_often and not is_straight)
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
    evidence = sentences(evidence, case.symptoms(names) if harms else "The sampler copes with it.")
    picture = Pair(case.axis(names[0]), case.axis(names[1]))
    title = f"A ridge in {listed(names)}"
    return Finding(
        "ridge", "problem" if harms else "note", title, tuple(names), evidence, advice, picture
    )


def _by_curvature(geometry: Geometry) -> tuple[list[str], float] | None:
    """A ridge is narrow nearly everywhere, and a funnel only at one end."""
    points = geometry.points(geometry.spaced(24))
    stiffness, shares = geometry.stiffest(points, lambda rows: rows * geometry.scales**2)
    usable = np.isfinite(stiffness) & (stiffness > 0)
    if usable.sum() < 12 or np.quantile(stiffness[usable], 0.15) < _NARROW:
        return None
    shares = shares[usable].mean(axis=0)
    order = np.argsort(-shares)[:_MOST_NAMED]
    names = [geometry.owners[at] for at in order if shares[at] > 0.01 * shares.max()]
    names = [name for name in names if name in geometry.case.names]
    return (names, float(np.median(stiffness[usable]))) if len(names) > 1 else None


def _by_spread(case: Case) -> tuple[list[str], float] | None:
    """The first column that those before it predict closely, but not as they would a quantity
    that is computed from them."""
    metric = None if case.knows_declared else case.draws.inverse_metric(0)
    count = min(_MOST_FACTORED, len(case.pooled) // 20, len(case.names))
    if metric is not None:  # Stan writes the parameters first
        count = min(count, sum(at < metric.shape[-1] for at in case.places))
    for values in (case.values[..., :count], np.log(np.abs(case.values[..., :count]))):
        if count < 2 or not np.isfinite(values).all():
            return None
        centred = (values - values.mean(axis=1, keepdims=True)).reshape(-1, count)
        sds = centred.std(axis=0)
        floors = _ROUNDING * (np.abs(values).mean(axis=(0, 1)) + 1) / sds
        columns, basis, kept = (
            np.nan_to_num(centred / sds),
            np.empty((len(centred), 0)),
            list[int](),
        )
        for at, column in enumerate(columns.T):
            case.progress.check()
            rest = column - basis @ (basis.T @ column)
            if not (width := rest.std()) > floors[at]:
                continue
            if width * _NARROW < 1.4:
                weights = np.abs(np.linalg.lstsq(columns[:, kept], column)[0])
                main = [
                    kept[i]
                    for i in np.argsort(-weights)[:_MOST_NAMED]
                    if weights[i] > 0.1 * weights.max()
                ]
                names = [case.names[each] for each in (*main, at)]
                if _is_noise(rest, values.reshape(-1, count)[:, main[:5]]) and (
                    metric is not None
                    or case.knows_declared
                    or len(main) < 3
                    or case.slow & set(names)
                ):
                    return names, 1.4 / float(width)
                continue
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
            kept.append(at)
    return None


def _is_noise(rest: Array, given: Array) -> bool:
    """What is left of a smooth function is a polynomial in its arguments, and is skewed."""
    given = np.column_stack([np.ones(len(given)), (given - given.mean(axis=0)) / given.std(axis=0)])
    terms = np.array(
        [
            given[:, it].prod(axis=1)
            for it in combinations_with_replacement(range(given.shape[1]), 3)
        ]
    ).T
    left = rest - terms @ np.linalg.lstsq(terms, rest)[0]
    return bool(left.std() > 0.5 * rest.std() and rest.std() < 1.3 * spread(rest))


def _combination(case: Case, names: list[str]) -> tuple[str, bool]:
    """A sum or else a product that is nearly constant, if there is one; and whether it is a sum."""
    values = case.pooled[:, [case.names.index(name) for name in names]]
    for is_sum, columns in ((True, values), (False, np.log(np.abs(values)))):
        if not np.isfinite(columns).all() or not (sds := columns.std(axis=0)).all():
            continue
        variances, axes = np.linalg.eigh(np.corrcoef(columns.T))
        if variances[0] < 0.03:
            weights = axes[:, 0] / sds
            terms = [
                (n, w) for n, w, a in zip(names, weights, axes[:, 0], strict=True) if abs(a) > 0.05
            ]
            return _written([(name, w / terms[0][1]) for name, w in terms], is_sum), is_sum
    return "", False


def _written(terms: list[tuple[str, float]], is_sum: bool) -> str:
    text = ""
    for name, weight in terms[:4]:
        size = "" if abs(abs(weight) - 1) < 0.05 else figure(abs(weight), 2)
        sign = ("+−" if is_sum else "×/")[int(weight < 0)]
        term = f"{size} {name}".strip() if is_sum else "^".join(filter(None, [name, size]))
        text += f" {sign} {term}" if text else term
    return f"{text} + …" if len(terms) > 4 else text
