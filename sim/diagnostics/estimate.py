"""A parameter's mean, sd, ESS, R-hat and MCSE, or the reason that they are undefined."""

import math
from dataclasses import dataclass, replace

import numpy as np

from samplers.core.records import Array, Records
from sim.diagnostics.autocorrelation import poster_iact
from sim.diagnostics.bulk.ess import mean_ess
from sim.diagnostics.bulk.ranks import Ranked
from sim.draws.series import Series

FEWEST_DRAWS = 4
EXACT_LIMIT = 4_000_000  # draws in all, above which ranking them would take too much memory
_BLOCKS, _RANK_BINS = 20_000, 1000
_SELDOM = 0.1  # a share of moves


@dataclass(frozen=True)
class Estimate:
    """NaN stands for a value that is undefined."""

    estimator: str  # "bulk", "bulk-blocks" or "poster"
    mean: float = math.nan
    sd: float = math.nan
    ess: float = math.nan
    ess_tail: float = math.nan
    r_hat: float = math.nan  # it needs two chains
    mcse: float = math.nan
    undefined: str = ""  # why there is no ESS


def estimate(series: Series, estimator: str = "bulk", exact_limit: int = EXACT_LIMIT) -> Estimate:
    if series.size <= exact_limit:
        series = Series.of(series.whole(), series.walkers)
    described = _describe(series, estimator)
    if described.undefined:
        return described
    with np.errstate(all="ignore"):
        if series.walkers > 1:
            return _of_ensembles(series, described, estimator, exact_limit)
        if estimator == "poster":
            # A chain that never moved, among others that did, adds nothing.
            ess = float(np.nansum(series.length / poster_iact(series.whole())))
            return replace(described, ess=ess, mcse=described.sd / math.sqrt(ess))
        found = (_from_blocks if series.size > exact_limit else _from_ranks)(series, described)
    most = _most_effective(series)
    return replace(
        found,
        ess=min(found.ess, most),
        ess_tail=min(found.ess_tail, most),
        mcse=max(found.mcse, found.sd / math.sqrt(most)),
    )


def _of_ensembles(series: Series, described: Estimate, estimator: str, limit: int) -> Estimate:
    """Walkers are no independent chains. R-hat compares whole ensembles, and the ESS is that of the
    series of walker means, times Var(all values) / Var(series), added over the ensembles."""
    means = series.sweep_means()
    if series.size > limit:
        found = _from_blocks(series, described)
    elif np.allclose(means.whole(), means.read(0, 1), rtol=0, atol=1e-12 * described.sd):
        found = described
    else:
        draws, walkers = series.whole(), series.walkers
        ranked = Ranked(_even_sweeps(draws, walkers))
        tails = (_ensemble_ess(draws <= cut, walkers) for cut in np.quantile(draws, (0.05, 0.95)))
        # The error is that of the ensembles together, and so grows if they disagree.
        jointly = ess_from_block_means((means.whole() - described.mean) / described.sd, 1.0)
        found = replace(
            described,
            ess=_ensemble_ess(ranked.scores.reshape(series.chains, -1), walkers),
            ess_tail=float(np.fmin.reduce(list(tails))),
            r_hat=ranked.r_hat() if series.chains > 1 else math.nan,
            mcse=described.sd / math.sqrt(jointly),
        )
    if math.isnan(found.ess):
        return replace(described, undefined="the walkers never moved")
    if estimator == "poster":
        variances = series.whole().var(axis=1) / means.whole().var(axis=1)
        ess = float(np.nansum(variances * means.length / poster_iact(means.whole())))
        return replace(described, ess=ess, mcse=described.sd / math.sqrt(ess))
    return found


def _even_sweeps(draws: Array, walkers: int) -> Array:
    """Without the middle sweep of an odd number, so that no half of a chain splits one."""
    half = draws.shape[1] // walkers // 2 * walkers
    return np.hstack([draws[:, :half], draws[:, -half:]])


def _ensemble_ess(values: Records, walkers: int) -> float:
    """An ensemble that never moved, among others that did, adds nothing."""
    means = values.reshape(len(values), 1, -1, walkers).mean(axis=-1)
    return float(np.nansum(each_ess_from_block_means(means, values.var(axis=1)))) or math.nan


def bulk_ess(draws: Array) -> float:
    """Bulk ESS alone, of an array with a row a chain; NaN if it is undefined."""
    described = _describe(Series.of(draws), "bulk")
    return math.nan if described.undefined else Ranked(np.atleast_2d(draws)).bulk_ess()


def r_hat(draws: Array) -> float:
    """R-hat alone, of an array with a row a chain; NaN if it is undefined."""
    undefined = len(draws) < 2 or _describe(Series.of(draws), "bulk").undefined
    return math.nan if undefined else Ranked(draws).r_hat()


def ranking_ess(draws: Array, walkers: int = 1) -> float:
    """The smallest bulk ESS over each parameter and its centred square, for an array of
    chain × draw × parameter. An antithetic chain estimates means well but variances badly."""
    if draws.shape[1] < FEWEST_DRAWS * walkers or not np.isfinite(draws).all():
        return math.nan
    columns = np.moveaxis(draws, -1, 0)
    both = (values for column in columns for values in (column, (column - column.mean()) ** 2))
    if walkers > 1:
        ranked = (Ranked(_even_sweeps(values, walkers)).scores for values in both)
        return float(np.min([_ensemble_ess(it.reshape(len(draws), -1), walkers) for it in ranked]))
    limits = [_most_effective(Series.of(column)) for column in columns]
    return float(np.min([*map(bulk_ess, both), *limits]))


def ess_from_block_means(means: Array, variance: float) -> float:
    """The ESS of a series with that `variance`, given its block means: Var(x) / Var(x̄)."""
    return float(each_ess_from_block_means(np.atleast_2d(means)[None], np.array([variance]))[0])


def each_ess_from_block_means(means: Array, variances: Array) -> Array:
    """The same for several series, as series × chain × block."""
    if means.shape[-1] < FEWEST_DRAWS:
        return np.full(len(means), math.nan)
    scaled = means - np.einsum("scb->s", means)[:, None, None] / means[0].size
    spreads = np.einsum("scb,scb->s", scaled, scaled) / means[0].size
    spreads[~((spreads > 1e-24 * variances) & (variances > 0))] = math.nan
    scaled *= np.where(spreads > 0, spreads**-0.5, 0.0)[:, None, None]
    return np.array(mean_ess(scaled)) * variances / spreads


def _describe(series: Series, estimator: str) -> Estimate:
    unit = "sweeps" if series.walkers > 1 else "draws"
    too_few = f"fewer than {FEWEST_DRAWS} {unit}" if series.sweeps < FEWEST_DRAWS else ""
    if not series.size:
        return Estimate(estimator, undefined=too_few)
    first = series.read(0, 1)
    total, squares, moved = 0.0, 0.0, False
    with np.errstate(all="ignore"):
        for piece in series.pieces():
            offsets = piece - first[0]
            total, squares = total + float(offsets.sum()), squares + float((offsets**2).sum())
            moved = moved or bool((piece != first).any())
    if not math.isfinite(squares):
        return Estimate(estimator, undefined="some draws are not finite")
    shift, count = total / series.size, series.size
    variance = max(squares - total * shift, 0.0) / (count - 1) if count > 1 else math.nan
    reason = too_few or ("" if moved and variance > 0 else "the chain never moved")
    return Estimate(estimator, float(first[0, 0]) + shift, math.sqrt(variance), undefined=reason)


def _most_effective(series: Series) -> float:
    """A chain that moves in a small share a of its steps is worth at most a / (1 − a) of its
    length. Autocorrelations miss that: they take one odd draw among identical ones for noise.

    A discrete quantity is exempt, since it repeats though the chain moves. It is known by its
    returning to the same few values.
    """
    changes = sum(np.count_nonzero(piece[:, 1:] != piece[:, :-1]) for piece in series.pieces())
    share = (changes + series.chains) / series.size
    if share >= _SELDOM:
        return math.inf
    visited = np.unique(np.concatenate([np.unique(piece) for piece in series.pieces()]))
    return math.inf if 0 < 2 * (len(visited) - 1) <= changes else series.size * share / (1 - share)


def _from_ranks(series: Series, described: Estimate) -> Estimate:
    draws = series.whole()
    ranked = Ranked(draws)
    return replace(
        described,
        ess=ranked.bulk_ess(),
        ess_tail=ranked.tail_ess(),
        r_hat=ranked.r_hat() if series.chains > 1 else math.nan,
        mcse=described.sd / math.sqrt(mean_ess((draws[None] - described.mean) / described.sd)[0]),
    )


def _from_blocks(series: Series, described: Estimate) -> Estimate:
    """The same diagnostics in bounded memory: ranks come from a table of quantiles, and
    autocorrelations from the means of short blocks."""
    from scipy.special import ndtri

    stride = max(1, series.size // (100 * _RANK_BINS))
    thinned = np.concatenate([piece[:, ::stride].flatten() for piece in series.pieces()])
    quantiles = np.quantile(thinned, np.arange(1, 2 * _RANK_BINS) / (2 * _RANK_BINS))
    edges, centres = quantiles[1::2], quantiles[::2]
    shares = (np.arange(_RANK_BINS) + 0.5) / _RANK_BINS
    scores = ndtri(shares)
    folded = scores[np.abs(centres - edges[_RANK_BINS // 2]).argsort().argsort()]
    tables = np.array([scores, scores**2, folded, folded**2, shares < 0.05, shares < 0.95])

    def features(piece: Array) -> list[Array]:
        bins = np.searchsorted(edges, piece)
        return [(piece - described.mean) / described.sd, *(table[bins] for table in tables)]

    means = series.block_means(features, max(_BLOCKS // series.chains, 1000))
    standard, score, score_squared, fold, fold_squared, *tails = means
    worst = max(_split_r_hat(score, score_squared), _split_r_hat(fold, fold_squared))
    tail_sizes = [ess_from_block_means(tail, tail.mean() * (1 - tail.mean())) for tail in tails]
    return replace(
        described,
        estimator="bulk-blocks",
        ess=ess_from_block_means(score, score_squared.mean() - score.mean() ** 2),
        ess_tail=float(np.min(tail_sizes)),
        r_hat=worst if series.chains > 1 else math.nan,
        mcse=described.sd / math.sqrt(ess_from_block_means(standard, 1.0)),
    )


def _split_r_hat(means: Array, mean_squares: Array) -> float:
    half = means.shape[1] // 2
    first, second = (
        np.concatenate([blocks[:, :half], blocks[:, -half:]]).mean(axis=1)
        for blocks in (means, mean_squares)
    )
    return float(np.sqrt(1 + first.var(ddof=1) / (second - first**2).mean()))
