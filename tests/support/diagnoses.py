"""Diagnoses of made-up draws, and of the sick models of the benchmark."""

from functools import cache

import numpy as np
from scipy.signal import lfilter

from benchmarks.causes.sick_models import sick_models
from sim.draws import ArrayDraws
from sim.findings.attempt import attempt
from sim.findings.diagnose import diagnose
from sim.posterior import Posterior
from sim.progress import Progress

SICK = sick_models("first")


@cache
def sampled(name, **settings):
    return attempt(SICK[name].spec(**settings), SICK[name].draws, Progress(threads=1))


def named(name, **settings):
    """The first finding, which must be the model's known cause and blame the right parameter."""
    diagnosis = diagnose(Posterior(sampled(name, **settings)))
    assert SICK[name].is_named_by(diagnosis), diagnosis
    return diagnosis[0]


def of_columns(statistics=None, **columns):
    return diagnose(Posterior(ArrayDraws(columns, statistics)))


def normals(*shape, seed=1, draws=1000, rho=0.0):
    """Four chains of each, whose stationary law is the standard normal."""
    noise = np.random.default_rng(seed).normal(size=(*shape, 4, 2 * draws))
    return lfilter([np.sqrt(1 - rho**2)], [1, -rho], noise)[..., draws:]
