"""The functions behind `import leapscope`."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samplers.errors import InputError
from sim import run
from sim.draws import Draws
from sim.metrics import Row, metrics_rows
from sim.models.escape import abandonably
from sim.models.load import describe
from sim.models.source import Data, Source
from sim.posterior import Posterior
from sim.report import analyse
from sim.spec import RunSpec, TargetSpec

if TYPE_CHECKING:
    from sim.grading.grade import Grade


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
    named = _named(target, settings)
    if parts := settings.keys() & {"parameters", "bounds"}:
        raise InputError(f"{parts.pop()}: give it to leapscope.model, and sample what that returns")
    return run.sample(RunSpec.of(**named, **settings), draws, threads)


def metrics(draws: Draws, target: str | None = None, **settings: Any) -> list[Row]:
    """The rows of the metrics file, one a parameter. Given a built-in target and its settings,
    they judge the draws by its truth."""
    if not isinstance(draws, Draws):
        raise InputError("metrics takes a run, or a fit from leapscope.load")
    if target is None and settings:
        raise InputError(
            f"{next(iter(settings))}: it is a target's setting, so name the target too"
        )
    if target is None:
        return metrics_rows(analyse(draws))
    judge = TargetSpec.of(target=target, **settings).build_target()
    return metrics_rows(analyse(Posterior(draws, judge)))


def grade(
    step: str | Path | Callable[..., object], target: str | Path | None = None, **settings: Any
) -> "Grade":
    """Grade a sampler: a function, a class, or a file that defines one. `target` and the settings
    are as for `sample`. The result has the grades file's columns as attributes. It runs in a child
    process, which is no sandbox."""
    from sim.grading.grade import grade as graded

    if not (callable(step) or isinstance(step, str | Path)):
        raise InputError(f"grade takes a function or a Python file's name, not {step!r:.60}")
    settings = _named(target, settings) | settings
    return graded(step, TargetSpec.of(**settings) if settings else None)


def _named(target: object, settings: Mapping[str, object]) -> dict[str, Any]:
    is_name = isinstance(target, str) and not Path(target).suffix
    named = {} if target is None else {"target" if is_name else "model": target}
    if named.keys() & settings.keys():
        raise InputError("give one model to sample, not two")
    return named
