"""`leapscope.diagnose`, and the steps that it shares with the command."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from samplers import typed
from samplers.errors import InputError
from sim.draws import Draws
from sim.findings import diagnose as causes
from sim.findings.attempt import attempt
from sim.findings.cures.experiment import experiment
from sim.findings.finding import Diagnosis
from sim.formats.load import load
from sim.models.load import is_model
from sim.posterior import Posterior
from sim.progress import Progress
from sim.report import analyse
from sim.spec import TARGET_FIELDS, RunSpec, TargetSpec


def diagnose(subject: object = None, model: object = None, **settings: Any) -> Diagnosis:
    """Why a run, a fit or a model fails: its findings, the gravest first.

    A fit is anything that `load` takes, and may come with its `model` and `data`, or a built-in
    `target`. A model or a target alone is sampled first, with the settings of `sample`.
    Given a model that is in trouble, it tries cures, and `cured` is the one that worked.
    """
    threads = settings.pop("threads", None)
    settings |= {} if model is None else {"target" if _is_name(model) else "model": model}
    if subject is None or _is_name(subject) or is_model(subject) or callable(subject):
        if subject is not None and settings.keys() & {"model", "target"}:
            raise InputError("give one model or target to sample, or a fit and its model")
        if subject is not None:
            settings["target" if _is_name(subject) else "model"] = subject
        if not settings:
            raise InputError("diagnose takes a run, a fit or a model")
        draws = typed.whole(settings.pop("draws", 1000), "draws")
        spec = as_its_author_would(RunSpec.of(**settings), settings)
        return _diagnosed(Posterior(attempt(spec, draws, Progress(threads=threads))), threads)
    if stray := sampling_only(settings):
        raise InputError(f"{stray[0]}: applies only to sampling, and these draws are already made")
    fit = subject if isinstance(subject, Draws) else load(subject)
    target = TargetSpec.of(**settings).build_target() if settings else None
    return _diagnosed(Posterior(fit, target), threads)


def _diagnosed(posterior: Posterior, threads: int | None) -> Diagnosis:
    report, progress = analyse(posterior), Progress(threads=threads)
    found = experiment(posterior, report, causes.diagnose(posterior, report), progress)
    return replace(found, posterior=posterior)


def as_its_author_would(spec: RunSpec, given: Collection[str]) -> RunSpec:
    """A model goes back to Stan or PyMC, so is run as Stan would, unless the settings that were
    `given` say otherwise. Our own warm-up would hide its faults."""
    is_left_open = spec.sampler == "nuts" and spec.tuning.in_use["adapt"] and "metric" not in given
    if not (spec.model and is_left_open):
        return spec
    return spec.changed(
        metric="stan", **{name: getattr(spec, name) for name in {"warmup"} & {*given}}
    )


def sampling_only(settings: Iterable[str]) -> list[str]:
    return [name for name in settings if name not in ("target", "model", "data", *TARGET_FIELDS)]


def _is_name(subject: object) -> bool:
    return isinstance(subject, str) and not Path(subject).suffix and not os.path.lexists(subject)
