"""Tails so heavy that a mean or an sd cannot be estimated."""

import numpy as np

from sim.diagnostics.pareto import pareto_k
from sim.findings.case import Case
from sim.findings.finding import Axis, Finding, Trace
from sim.findings.words import listed, sentences

_NO_VARIANCE, _NO_MEAN = 0.5, 0.7  # Pareto k
_FEWEST, _MOST_FITTED = 400, 10
_WIDE = 2.6  # the 99% over the 90% distance from the median: 1.6 if normal, 2 if exponential


def find(case: Case, explained: set[str]) -> Finding | None:
    """`explained` are parameters whose far draws have another cause."""
    if not case.has_shape or len(case.pooled) < _FEWEST or not case.names:
        return None
    distances = np.abs(case.pooled - np.median(case.pooled, axis=0))
    middle, near, far = np.quantile(distances, [0.5, 0.9, 0.99], axis=0)
    widths, found = np.nan_to_num(far / near), {}
    suspects = [at for at in np.argsort(-widths).tolist() if case.names[at] not in explained]
    for at in (at for at in suspects[:_MOST_FITTED] if widths[at] > _WIDE):
        case.progress.check()
        kept = np.unique(distances[:, at])  # a chain that lingers adds nothing to a tail's shape
        if len(kept) >= _FEWEST:
            k = pareto_k(kept)
            # A long excursion of one chain fills the far tail evenly, and hides its weight.
            if k > _NO_VARIANCE or (widths[at] > 5 and near[at] > 4 * middle[at] and k > 0.3):
                found[case.names[at]] = k
    if not found:
        return None
    names = sorted(found, key=lambda name: -found[name])
    at, k = case.names.index(names[0]), found[names[0]]
    is_grave = (k > _NO_MEAN and _is_sampled(case, at)) or any(map(case.slow.__contains__, names))
    evidence = (
        f"The tail of {names[0]} has a Pareto k of {k:.2f}. From {_NO_VARIANCE} an sd cannot be "
        f"estimated, and from {_NO_MEAN} nor can a mean. Its farthest draw lies "
        f"{distances[:, at].max() / middle[at]:,.0f} times as far out as a typical one."
    )
    return Finding(
        "heavy-tail",
        "problem" if is_grave else "note",
        f"A heavy tail in {listed(names)}",
        tuple(names),
        sentences(evidence, case.symptoms(names)),
        f"Report the median and quantiles of {listed(names)}, not the mean and sd. If such values "
        "are implausible, use a prior with lighter tails; if the chains crawl there, sample a "
        "light-tailed variable and transform it.",
        Trace(Axis(names[0], "log" if case.pooled[:, at].min() > 0 else "symlog")),
    )


def _is_sampled(case: Case, column: int) -> bool:
    """As far as is known. Stan writes the parameters first, and its metric counts them."""
    metric = None if case.knows_proper else case.draws.inverse_metric(0)
    return metric is None or case.places[column] < metric.shape[-1]
