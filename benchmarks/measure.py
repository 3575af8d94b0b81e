"""Timing by interleaved repeats, and Markdown tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from time import perf_counter
from typing import Any, TypeVar

import numpy as np

from samplers.core.records import Array

Result = TypeVar("Result")

REPEATS = 5


def timed(work: Callable[..., Result], *arguments: Any, **options: Any) -> tuple[Result, float]:
    began = perf_counter()
    result = work(*arguments, **options)
    return result, perf_counter() - began


def medians(trials: Mapping[str, Callable[[int], Any]], repeats: int = REPEATS) -> dict[str, Array]:
    """The median of what each trial returns, given a seed. The trials take turns, so a slow spell
    of the machine falls on all alike. A first round, in which they compile, is not counted."""
    rounds = [[trial(seed) for trial in trials.values()] for seed in range(repeats + 1)]
    return dict(zip(trials, np.median(rounds[1:], axis=0), strict=True))


def verdict(what: str, ratio: float, goal: float) -> str:
    return f"{what}: **{ratio:.2f}×** (goal {goal:g}×, {'met' if ratio >= goal else 'MISSED'})."


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[str]], *notes: str
) -> None:
    """The first column is text, and the others are numbers."""
    print(f"### {title}\n")
    for cells in (header, ["---", *["---:"] * (len(header) - 1)], *rows):
        print(f"| {' | '.join(cells)} |")
    print("", *(f"{note}\n" for note in notes), sep="\n", flush=True)
