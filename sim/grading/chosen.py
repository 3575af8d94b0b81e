"""The exam on a target, formula or model that the lecturer has chosen."""

import os
from dataclasses import replace
from functools import cache, partial

import numpy as np

from samplers.core.records import Array
from samplers.errors import InputError
from samplers.function.examinee import Evaluate
from samplers.function.probe import Answer
from sim.grading.exam import Exam, draws_for
from sim.models.trial import SWITCH
from sim.progress import Progress
from sim.spec import TargetSpec


def chosen_exam(spec: TargetSpec, progress: Progress, seed: int = 0) -> Exam:
    from sim.grading.exact import EXACT
    from sim.grading.reference import reference_draws

    if spec.model and spec.model.held:
        raise InputError("model: give it as a file, which each student's process can load")
    target, rng, reference = spec.build_target(), np.random.default_rng(seed), ""
    if spec.target in EXACT:
        normals = rng.standard_normal((draws_for(target.dim), target.dim))
        draws = EXACT[spec.target](target, normals, rng)
    else:
        draws, reference = reference_draws(spec, draws_for(target.dim), seed, progress)
    title = "the formula" if spec.formula else spec.target_name
    title += f" in {spec.dim} dimensions" if spec.dim and spec.dim > 2 else ""
    names = target.sampled_parameters
    exam = Exam(title, names, draws, target.log_values, partial(_build, spec), reference)
    declared = target.parameters[: target.declared]
    if declared == names or len(declared) != len(names):
        return exam

    @cache
    def as_declared() -> Exam:
        return replace(
            exam,
            names=declared,
            draws=target.reported(draws)[:, : target.dim],
            log_values=np.errstate(all="ignore")(lambda x: target.log_values(target.sampled(x))),
            build=_no_density,
        )

    return replace(exam, as_declared=as_declared)


def _build(spec: TargetSpec) -> Evaluate:
    os.environ[SWITCH] = "1"  # the parent has tried it
    target = spec.build_target()
    log_value, log_density, params = target.log_value, target.log_density, target.params

    def answer(point: Array, wants_gradient: bool) -> Answer:
        if not wants_gradient:
            return log_value(point, params), None
        if log_density is None:
            raise ValueError("this target has no gradient")
        return log_density(point, params, gradient := np.empty(len(point))), gradient

    return answer


def _no_density() -> Evaluate:
    def refuse(_point: Array, _wants_gradient: bool) -> Answer:
        raise ValueError("target is the density of the unconstrained parameters")

    return refuse
