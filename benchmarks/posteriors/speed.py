"""Effective draws per CPU second and per gradient, against Stan's NUTS and nutpie."""

import json
import math
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from benchmarks.measure import print_table, verdict
from benchmarks.posteriors import ours, peers
from benchmarks.posteriors.database import Posterior
from benchmarks.posteriors.score import least_ess
from sim.progress import cores

TOOLS = OURS, STAN, DIAGONAL, LOW_RANK = "leapscope", "stan", "nutpie", "nutpie-low-rank"
_PATIENCE, _LEAST_SECONDS = 1.5, 5.0  # nutpie is stopped after this multiple of Stan's time
_STUCK = 10  # effective draws a chain


class Trial(NamedTuple):
    model: str
    tool: str
    seed: int
    chains: int
    ess: float = 0.0  # also if it crashed, or was stopped
    seconds: float = math.inf
    gradients: int = 1
    divergences: int = 0


def _trials(posterior: Posterior, seed: int, chains: int, tools: Sequence[str]) -> list[Trial]:
    """The tools take turns in one process, so that a slow spell of the machine falls on all."""
    trials, limit = [], math.inf
    for tool in tools:
        if tool in (OURS, STAN):
            fit = (ours.leapscope if tool == OURS else peers.stan)(posterior, seed, chains)
            limit = max(_PATIENCE * fit.seconds, _LEAST_SECONDS) if tool == STAN else limit
        else:
            fit = peers.nutpie(posterior, seed, chains, tool == LOW_RANK, limit)
        ess = least_ess(fit.draws) if fit else math.nan
        found = (ess if ess > 0 else 0.0, *fit[1:]) if fit else ()
        trials.append(Trial(posterior.model, tool, seed, chains, *found))
        print(*trials[-1], file=sys.stderr, flush=True)
    return trials


def measure(
    chains: dict[Posterior, int], seeds: Sequence[int], tools: Sequence[str], raw: Path | None
) -> list[Trial]:
    trials: list[Trial] = []
    with ProcessPoolExecutor(cores(), get_context("spawn")) as pool:
        order = sorted(chains, key=chains.__getitem__)  # the slow ones first
        jobs = [pool.submit(_trials, it, seed, chains[it], tools) for seed in seeds for it in order]
        for job in as_completed(jobs):
            trials += job.result()
            if raw:
                raw.write_text(json.dumps([it._asdict() for it in trials], indent=1), "utf-8")
    return trials


def saved(raw: Path) -> list[Trial]:
    return [Trial(**row) for row in json.loads(raw.read_text("utf-8"))]


def _rates(trials: list[Trial]) -> tuple[float, float]:
    """Medians over seeds. A peer's failed runs are left out, and ours never are."""
    good = [it for it in trials if it.tool == OURS or it.ess >= _STUCK * it.chains]
    if not good:
        return math.nan, math.nan
    per_second, per_gradient = zip(
        *((it.ess / it.seconds, it.ess / it.gradients) for it in good), strict=True
    )
    return median(per_second), median(per_gradient)


def _mean(ratios: Iterable[float]) -> float:
    known = [max(ratio, 1e-9) for ratio in ratios if not math.isnan(ratio)]
    return geometric_mean(known) if known else math.nan


def _cell(ratio: float) -> str:
    return "failed" if math.isnan(ratio) else f"**{ratio:.2f}**" if ratio < 1 else f"{ratio:.1f}"


def report(trials: list[Trial]) -> None:
    groups: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    for trial in trials:
        groups[trial.model, trial.tool].append(trial)
    rows, ratios = [], []
    for model in sorted({trial.model for trial in trials}, key=str.lower):
        rates = {tool: _rates(groups[model, tool]) for tool in TOOLS}
        mode = LOW_RANK if rates[LOW_RANK][0] > rates[DIAGONAL][0] else DIAGONAL
        mode = LOW_RANK if math.isnan(rates[DIAGONAL][0]) else mode
        modes = [rates[tool][1] for tool in (DIAGONAL, LOW_RANK) if rates[tool][1] > 0]
        (speed, per_gradient), best = rates[OURS], (rates[mode][0], max(modes, default=math.nan))
        ratios.append([speed / best[0], speed / rates[STAN][0]])
        ratios[-1] += [per_gradient / best[1], per_gradient / rates[STAN][1]]
        counts = (sum(it.divergences for it in groups[model, tool]) for tool in (OURS, STAN))
        better = "" if math.isnan(best[0]) else "low-rank" if mode == LOW_RANK else "diagonal"
        cells = [f"{speed:,.0f}", *map(_cell, ratios[-1]), better, " / ".join(map(str, counts))]
        rows.append([f"`{model}`", *cells])
    means = [_mean(column) for column in zip(*ratios, strict=True)]
    print_table(
        "Real posteriors",
        [
            *("Model", "ESS/s", "Over nutpie", "Over Stan", "Per gradient, over nutpie"),
            *("Per gradient, over Stan", "nutpie's better mode", "Divergences, ours / Stan's"),
        ],
        [*rows, ["Geometric mean", "", *map(_cell, means), "", ""]],
        verdict("ESS/s over nutpie's better mode", means[0], 1.2),
        verdict("ESS/s over Stan", means[1], 5),
        verdict("The worst model, over Stan", min(_mean([row[1]]) for row in ratios), 0.7),
    )
