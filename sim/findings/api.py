"""`leapscope.diagnose`, and the steps that it shares with the command."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from samplers import typed
from samplers.errors import InputError, SamplingError
from sim.draws import ArrayDraws, Draws
from sim.findings import diagnose as causes
from sim.findings.finding import Diagnosis
from sim.formats.load import load
from sim.models.source import SUFFIXES, Source, is_pymc_model
from sim.posterior import Posterior
from sim.progress import Progress
from sim.run import Run
from sim.spec import TARGET_FIELDS, RunSpec, TargetSpec
from sim.starts import StanCannotStart, stan_start


def diagnose(subject: object = None, model: object = None, **settings: Any) -> Diagnosis:
    """Why a run, a fit or a model fails: its findings, the gravest first.

    A fit is anything that `load` takes, and may come with its `model` and `data`, or a built-in
    `target`. A model or a target alone is sampled first, with the settings of `sample`.
    """
    settings |= {} if model is None else {"target" if _is_name(model) else "model": model}
    if subject is None or _is_name(subject) or _is_model(subject):
        if subject is not None and settings.keys() & {"model", "target"}:
            raise InputError("give one model or target to sample, or a fit and its model")
        if subject is not None:
            settings["target" if _is_name(subject) else "model"] = subject
        if not settings:
            raise InputError("diagnose takes a run, a fit or a model")
        draws, threads = settings.pop("draws", 1000), settings.pop("threads", None)
        run = attempt(
            RunSpec.of(**settings), typed.whole(draws, "draws"), Progress(threads=threads)
        )
        return causes.diagnose(Posterior(run))
    if stray := sampling_only(settings):
        raise InputError(f"{stray[0]}: applies only to sampling, and these draws are already made")
    fit = subject if isinstance(subject, Draws) else load(subject)
    target = TargetSpec.of(**settings).build_target() if settings else None
    return causes.diagnose(Posterior(fit, target))


def attempt(spec: RunSpec, draws: int, progress: Progress) -> Draws:
    """As much of a run as can be made: one that stops, or cannot start, is itself a finding."""
    spec.check_draws(draws)
    try:
        run = Run(spec)
    except StanCannotStart as error:
        return _Unstarted(spec, error)
    with suppress(SamplingError):
        run.complete(run.length_for(draws), progress)
    return run


class _Unstarted(ArrayDraws):
    def __init__(self, spec: RunSpec, error: StanCannotStart) -> None:
        self.target = target = spec.build_target()
        super().__init__({name: np.zeros((spec.chains, 0)) for name in target.parameters})
        seeds = np.random.SeedSequence(spec.seed).spawn(spec.chains)
        streams = (np.random.Generator(np.random.SFC64(seed)) for seed in seeds)
        self.unstarted = sum(stan_start(target, stream) is None for stream in streams)
        self.declared, self._error = target.declared, str(error)

    @property
    def stopped(self) -> str:
        return self._error


def sampling_only(settings: Iterable[str]) -> list[str]:
    return [name for name in settings if name not in ("target", "model", "data", *TARGET_FIELDS)]


def _is_name(subject: object) -> bool:
    return isinstance(subject, str) and not Path(subject).suffix and not os.path.lexists(subject)


def _is_model(subject: object) -> bool:
    if isinstance(subject, str | os.PathLike):
        return Path(subject).suffix.lower() in SUFFIXES
    return isinstance(subject, Source) or is_pymc_model(subject) or callable(subject)
