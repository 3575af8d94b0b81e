"""An ensemble's rows in whole sweeps, whatever order they were saved in."""

from dataclasses import replace

import numpy as np

from samplers.core.records import Array, Records
from samplers.errors import InputError
from sim.draws.parts import HeldChain


def in_sweeps(label: str, chains: list[HeldChain]) -> tuple[list[HeldChain], int]:
    """The chains, and how many walkers each has."""
    if "walker" not in chains[0].statistics:
        return chains, 1
    counts = sorted({len(np.unique(chain.statistics["walker"])) for chain in chains})
    if len(counts) > 1:
        raise InputError(
            f"{label} has ensembles of {counts[0]:,} and of {counts[-1]:,} walkers. Open those of "
            "one size together"
        )
    return [_ordered(label, chain) for chain in chains], max(counts[0], 1)


def _ordered(label: str, chain: HeldChain) -> HeldChain:
    walkers, warmup = chain.statistics["walker"], chain.warmup
    order = np.r_[_order(label, walkers[:warmup]), warmup + _order(label, walkers[warmup:])]
    if (order[1:] > order[:-1]).all():
        return chain
    statistics = {name: values[order] for name, values in chain.statistics.items()}
    return replace(chain, rows=chain.rows[order], statistics=statistics)


def _order(label: str, walkers: Array) -> Records:
    """A walker's nth row belongs to the nth sweep. Only the last sweep may be unfinished."""
    _, counts = np.unique(walkers, return_counts=True)
    if len(counts) and np.ptp(counts) > 1:
        raise InputError(
            f"{label}: one walker has {counts.min():,} draws and another {counts.max():,}. Every "
            "walker needs a row in every sweep"
        )
    sweeps = np.empty(len(walkers), np.intp)
    sweeps[walkers.argsort(kind="stable")] = np.arange(len(walkers)) - np.repeat(
        counts.cumsum() - counts, counts
    )
    return sweeps.argsort(kind="stable")
