"""Effective draws per CPU second and per gradient, against Stan's NUTS and nutpie."""

import json
import math
import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.measure import print_table
from benchmarks.posteriors import ours, peers
from benchmarks.posteriors.database import Problem
from benchmarks.posteriors.hierarchies import OTHERS, kind_of
from benchmarks.posteriors.score import least_ess
from samplers.core.records import Array

TOOLS = OURS, STAN, DIAGONAL, LOW_RANK = "leapscope", "stan", "nutpie", "nutpie-low-rank"
_PATIENCE, _LEAST_SECONDS = 1.5, 5.0  # nutpie is stopped after this multiple of Stan's time
_STUCK = 10  # effective draws a chain


class Trial(NamedTuple):
    model: str
    tool: str
    seed: int
    chains: int
    ess: float = 0.0  # if it crashed, or was stopped; a run that is stuck counts as one draw
    seconds: float = math.inf
    gradients: int = 1
    divergences: int = 0


def _trials(posterior: Problem, seed: int, chains: int, tools: Sequence[str]) -> list[Trial]:
    """The tools take turns in one process, so that a slow spell of the machine falls on all."""
    trials, limit = [], math.inf
    for tool in tools:
        fit: peers.Fit | None
        if tool in (OURS, STAN):
            fit = (ours.leapscope if tool == OURS else peers.stan)(posterior, seed, chains)
            limit = max(_PATIENCE * fit.seconds, _LEAST_SECONDS) if tool == STAN else limit
        else:
            fit = peers.nutpie(posterior, seed, chains, tool == LOW_RANK, limit)
        ess = least_ess(fit.draws) if fit else math.nan
        found = (ess if ess > 1 else 1.0, *fit[1:]) if fit else ()
        trials.append(Trial(posterior.model, tool, seed, chains, *found))
        print(*trials[-1], file=sys.stderr, flush=True)
    return trials


def measure(
    chains: dict[Problem, int], seeds: Sequence[int], tools: Sequence[str], raw: Path | None
) -> list[Trial]:
    trials: list[Trial] = []
    for seed, problem in product(seeds, chains):
        trials += _trials(problem, seed, chains[problem], tools)
        if raw:
            raw.write_text(json.dumps([it._asdict() for it in trials], indent=1), "utf-8")
    return trials


def saved(raw: Path) -> list[Trial]:
    return [Trial(**row) for row in json.loads(raw.read_text("utf-8"))]


def _rates(trials: list[Trial]) -> Array:
    """ESS per second and per gradient, over every run that finished."""
    rates = [(it.ess / it.seconds, it.ess / it.gradients) for it in trials if it.ess]
    return np.exp(np.log(rates).mean(axis=0)) if rates else np.full(2, np.nan)


def _cell(ratio: float) -> str:
    return "failed" if math.isnan(ratio) else f"**{ratio:.2f}**" if ratio < 1 else f"{ratio:.1f}"


def report(trials: list[Trial]) -> None:
    groups: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    for trial in trials:
        groups[trial.model, trial.tool].append(trial)
    rows, ratios, stuck = [], {}, []
    for model in sorted({it.model for it in trials}, key=lambda it: (kind_of(it), it.lower())):
        rates = {tool: _rates(groups[model, tool]) for tool in TOOLS}
        peers = np.array([np.fmax(rates[DIAGONAL], rates[LOW_RANK]), rates[STAN]])
        ratios[model] = (rates[OURS] / peers).T.ravel()
        if all(it.ess < _STUCK * it.chains for tool in TOOLS[2:] for it in groups[model, tool]):
            stuck.append(model)
        counts = (sum(it.divergences for it in groups[model, tool]) for tool in (OURS, STAN))
        cells = [f"{rates[OURS][0]:,.0f}", *map(_cell, ratios[model]), " / ".join(map(str, counts))]
        rows.append([f"`{model}`", *cells])
    over = ["Over nutpie", "Over Stan", "Per gradient, over nutpie", "Per gradient, over Stan"]
    unfinished = [f"`{it.model}` ({it.tool}, seed {it.seed})" for it in trials if not it.ess]
    note = f"Crashed or stopped, and so left out: {', '.join(unfinished) or 'none'}."
    print_table("Each model", ["Model", "ESS/s", *over, "Divergences, ours / Stan's"], rows, note)

    sets: dict[str, list[Array]] = defaultdict(list)
    for model, row in ratios.items():
        kind, row = kind_of(model), np.append(row, np.nan if model in stuck else row[0])
        sets[kind].append(row)
        if kind != OTHERS:
            sets["all hierarchical"].append(row)
        if kind.startswith("posteriordb"):
            sets["all posteriordb"].append(row)
    note = f"nutpie is stuck, under {_STUCK} effective draws a chain, on: {', '.join(stuck)}."
    means = (
        [name, str(len(rows)), *map(_cell, np.exp(np.nanmean(np.log(rows), axis=0)))]
        for name, rows in sorted(sets.items())
    )
    print_table(
        "Geometric means", ["Models", "Count", *over, "Over nutpie, unless stuck"], means, note
    )
