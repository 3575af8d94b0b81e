"""A run's kept draws as one CSV file."""

from collections.abc import Callable, Iterator
from itertools import repeat
from pathlib import Path
from typing import Any

from sim.formats.tables import write_cells
from sim.run import Run

_STATISTICS = ("log_density", "acceptance", "evaluations", "tree_depth", "divergent", "energy")
_NUMBERS_AT_ONCE = 20_000


def pieces(run: Run, stop: int) -> Iterator[tuple[int, int]]:
    """The kept iterations before `stop`, in stretches short enough to turn into text at once."""
    step = max(1, _NUMBERS_AT_ONCE // run.target.dim)
    for start in range(run.warmup, stop, step):
        yield start, min(start + step, stop)


def write_draws(
    path: Path, run: Run, stop: int, tell: Callable[[float], None] = lambda _: None
) -> None:
    """Chains and draws are numbered from 1. `tell` hears the share done, and may cancel."""
    spec = run.spec
    applies = dict.fromkeys(("divergent", "energy"), spec.euler is not None)
    applies["tree_depth"] = spec.max_depth is not None
    labels = {"broken": "; ".join(spec.broken)} if spec.broken else {}

    def rows() -> Iterator[tuple[Any, ...]]:
        for chain, track in enumerate(run.tracks):
            for start, end in pieces(run, stop):
                tell((chain + (start - run.warmup) / (stop - run.warmup)) / spec.chains)
                statistics = (
                    (1 * track.store.statistic(name, start, end)).tolist()
                    if applies.get(name, True)
                    else repeat("")
                    for name in _STATISTICS
                )
                yield from zip(
                    repeat(chain + 1),
                    range(start - run.warmup + 1, end - run.warmup + 1),
                    *run.positions(chain, start, end).T.tolist(),
                    *statistics,
                    *map(repeat, labels.values()),
                    strict=False,
                )

    write_cells(path, ["chain", "draw", *run.target.parameters, *_STATISTICS, *labels], rows())
