"""The functions behind `import leapscope`."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from sim import run
from sim.draws import Draws
from sim.metrics import Row, metrics_rows
from sim.report import analyse
from sim.spec import RunSpec, TargetSpec
from sim.targets.external.escape import abandonably
from sim.targets.external.load import describe
from sim.targets.external.source import Data, Source


def model(
    source: Any,
    data: Data = None,
    *,
    parameters: Sequence[str] | int | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    gradient: Callable[[Any], Any] | None = None,
) -> Source:
    """A model to sample: a Stan or Python file with its `data`, a PyMC model, or a function that
    gives the log density, with its `parameters`. It is loaded now, so its faults are raised now."""
    described = describe(source, data, parameters=parameters, bounds=bounds, gradient=gradient)
    load = TargetSpec.of(model=described).build_target
    abandonably(load) if described.language == "stan" else load()
    return described


def sample(
    target: Any = None, *, draws: int = 1000, threads: int | None = None, **settings: Any
) -> run.Run:
    """Sample a named target, or a model. The settings are the flags of `leapscope sample`."""
    is_name = isinstance(target, str) and not Path(target).suffix
    named = {} if target is None else {"target" if is_name else "model": target}
    return run.sample(RunSpec.of(**named, **settings), draws, threads)


def metrics(draws: Draws) -> list[Row]:
    """The rows of the metrics file, one a parameter."""
    return metrics_rows(analyse(draws))
