"""The functions behind `import leapscope`."""

from typing import Any

from sim import run
from sim.draws import Draws
from sim.metrics import Row, metrics_rows
from sim.report import analyse
from sim.spec import RunSpec


def sample(
    target: str | None = None, *, draws: int = 1000, threads: int | None = None, **settings: Any
) -> run.Run:
    """Sample a target, by its name. The settings are the flags of `leapscope sample`."""
    named = {} if target is None else {"target": target}
    return run.sample(RunSpec.of(**named, **settings), draws, threads)


def metrics(draws: Draws) -> list[Row]:
    """The rows of the metrics file, one a parameter."""
    return metrics_rows(analyse(draws))
