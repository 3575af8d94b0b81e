"""Kept draws as one CSV file."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from pathlib import Path

from sim.draws import Draws
from sim.formats.tables.writing import cell, write_cells
from sim.progress import Progress

_STATISTICS = ("log_density", "acceptance", "evaluations", "tree_depth", "divergent", "energy")
_NUMBERS_AT_ONCE = 20_000


def chain_rows(
    draws: Draws, chain: int, stop: int, statistics: Sequence[str], progress: Progress
) -> Iterator[tuple[tuple[float | str, ...], list[float]]]:
    """Each kept draw's statistics, empty where they are not known, and its values."""
    step = max(1, _NUMBERS_AT_ONCE // len(draws.names))
    for start in range(draws.warmup, stop, step):
        progress.tell((chain + (start - draws.warmup) / (stop - draws.warmup)) / draws.chains)
        end = min(start + step, stop)
        columns = (
            (1 * draws.read_statistic(chain, start, end, name)).tolist()
            if name in draws.statistics
            else repeat("")
            for name in statistics
        )
        values = draws.positions(chain, start, end).tolist()
        yield from zip(zip(*columns, strict=False), values, strict=False)


def write_draws(path: Path, draws: Draws, stop: int, progress: Progress) -> None:
    """Chains and draws are numbered from 1, and an ensemble's draw is its sweep. If a parameter has
    the name of one of our columns, ours are all marked as Stan marks its own."""
    labels = {"broken": cell("; ".join(draws.origin.broken))} if draws.origin.broken else {}
    columns = (
        *_STATISTICS,
        *(name for name in ("log_weight", "walker") if name in draws.statistics),
    )
    rows = (
        (chain + 1, row // draws.walkers + 1, *values, *statistics, *labels.values())
        for chain in range(draws.chains)
        for row, (statistics, values) in enumerate(
            chain_rows(draws, chain, stop, columns, progress)
        )
    )
    own = ["chain", "draw", *columns, *labels]
    if not {name.lower() for name in draws.names}.isdisjoint(own):
        own = [f"{name}__" for name in own]
    write_cells(path, [*own[:2], *draws.names, *own[2:]], rows)
