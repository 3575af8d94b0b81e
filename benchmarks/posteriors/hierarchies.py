"""Hierarchical models on simulated data, each centred and non-centred, with weak and strong data.

Those in `HELD_OUT` were first run when the warm-up was finished. Tune nothing on them, nor on
those in `blind`, which a model wrote in other people's styles without seeing the code.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import expit

from samplers.core.records import Array

Data = dict[str, Any]
_BLIND = Path(__file__).with_name("blind")
OTHERS = "posteriordb, others"


class Effect(NamedTuple):
    """The lines that differ between the two forms. `{0}` stands for the standardised effects."""

    name: str
    kind: str
    prior: str
    from_raw: str


def normal(name: str, size: str, location: str, scale: str) -> Effect:
    prior = f"{name} ~ normal({location}, {scale});"
    return Effect(name, f"vector[{size}]", prior, f"{name} = {location} + {scale} * {{0}};")


class Family(NamedTuple):
    parameters: str
    effects: list[Effect]
    model: str
    data: Data  # a whole number counts, an array of them indexes or counts, and the rest are real


def _groups(count: int, each: int, rng: Generator) -> NDArray[np.int_]:
    """From 1, with unequal sizes."""
    return np.repeat(np.arange(count), 1 + rng.poisson(each - 1, count)) + 1


def meta_analysis(rng: Generator, is_strong: bool, groups: int = 20) -> Family:
    se = rng.uniform(0.5, 1.5, groups) * (0.1 if is_strong else 2.0)
    return Family(
        "real mu; real<lower=0> tau;",
        [normal("theta", "J", "mu", "tau")],
        "mu ~ normal(0, 10); tau ~ normal(0, 3); y ~ normal(theta, se);",
        {"J": groups, "se": se, "y": rng.normal(rng.normal(2, 1, groups), se)},
    )


def one_way(rng: Generator, is_strong: bool, groups: int = 30, each: int = 0) -> Family:
    g = _groups(groups, each or (8 if is_strong else 3), rng)
    y = rng.normal(rng.normal(50, 10 if is_strong else 1, groups)[g - 1], 4)
    return Family(
        "real mu; real<lower=0> tau; real<lower=0> sigma;",
        [normal("theta", "J", "mu", "tau")],
        "mu ~ normal(50, 20); tau ~ normal(0, 10); sigma ~ normal(0, 10); "
        "y ~ normal(theta[g], sigma);",
        {"J": groups, "g": g, "y": y},
    )


def few_data(rng: Generator, is_strong: bool) -> Family:
    """Whose noise is as uncertain as its scale."""
    return one_way(rng, is_strong, 12, 2)


def rates(rng: Generator, is_strong: bool) -> Family:
    n = 1 + rng.poisson(400 if is_strong else 12, 25)
    return Family(
        "real mu; real<lower=0> tau;",
        [normal("theta", "J", "mu", "tau")],
        "mu ~ normal(0, 2); tau ~ exponential(1); y ~ binomial_logit(n, theta);",
        {"J": 25, "n": n, "y": rng.binomial(n, expit(rng.normal(-1, 0.3 + 0.5 * is_strong, 25)))},
    )


def group_predictors(rng: Generator, is_strong: bool) -> Family:
    x, se = rng.normal(0.5, 1, (40, 3)), rng.uniform(0.5, 1.5, 40) * (0.05 if is_strong else 1.0)
    return Family(
        "real alpha; vector[3] beta; real<lower=0> tau;",
        [normal("theta", "J", "alpha + x * beta", "tau")],
        "alpha ~ normal(0, 5); beta ~ normal(0, 5); tau ~ normal(0, 2); y ~ normal(theta, se);",
        {"J": 40, "x": x, "se": se, "y": rng.normal(rng.normal(1 + x @ [1, -2, 0], 0.4), se)},
    )


def crossed(rng: Generator, is_strong: bool) -> Family:
    g, h, sd = rng.integers(20, size=160), rng.integers(12, size=160), 2.0 if is_strong else 0.15
    y = rng.normal(3 + rng.normal(0, sd, 20)[g] + rng.normal(0, sd, 12)[h], 1)
    return Family(
        "real mu; real<lower=0> tau_a; real<lower=0> tau_b; real<lower=0> sigma;",
        [normal("a", "J", "0", "tau_a"), normal("b", "K", "0", "tau_b")],
        "mu ~ normal(0, 10); tau_a ~ normal(0, 3); tau_b ~ normal(0, 3); sigma ~ normal(0, 3); "
        "y ~ normal(mu + a[g] + b[h], sigma);",
        {"J": 20, "K": 12, "g": g + 1, "h": h + 1, "y": y},
    )


def nested(rng: Generator, is_strong: bool, schools: int = 10) -> Family:
    school, sd = np.repeat(np.arange(schools), 4), 2.0 if is_strong else 0.2
    g = _groups(len(school), 4, rng)
    y = rng.normal(rng.normal(rng.normal(3, sd, schools)[school], sd)[g - 1], 1)
    return Family(
        "real mu; real<lower=0> tau_a; real<lower=0> tau_b; real<lower=0> sigma;",
        [normal("a", "K", "mu", "tau_a"), normal("b", "J", "a[school]", "tau_b")],
        "mu ~ normal(0, 10); tau_a ~ normal(0, 3); tau_b ~ normal(0, 3); sigma ~ normal(0, 3); "
        "y ~ normal(b[g], sigma);",
        {"J": len(school), "K": schools, "school": school + 1, "g": g, "y": y},
    )


def many_nested(rng: Generator, is_strong: bool) -> Family:
    return nested(rng, is_strong, 60)


def _lines(rng: Generator, is_strong: bool, correlation: float) -> Data:
    g, sd = _groups(25, 7, rng), 2.0 if is_strong else 0.2
    pairs = sd * rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 25)[g - 1]
    x = rng.normal(0.3, 1, len(g))
    return {"J": 25, "g": g, "x": x, "y": rng.normal(1 + pairs[:, 0] + (pairs[:, 1] - 1) * x, 1)}


def slopes(rng: Generator, is_strong: bool) -> Family:
    return Family(
        "vector[2] mu; vector<lower=0>[2] tau; real<lower=0> sigma;",
        [normal("a", "J", "mu[1]", "tau[1]"), normal("b", "J", "mu[2]", "tau[2]")],
        "mu ~ normal(0, 5); tau ~ normal(0, 3); sigma ~ normal(0, 3); "
        "y ~ normal(a[g] + b[g] .* x, sigma);",
        _lines(rng, is_strong, 0.0),
    )


def correlated_slopes(rng: Generator, is_strong: bool) -> Family:
    prior = "for (j in 1:J) b[:, j] ~ multi_normal_cholesky(mu, diag_pre_multiply(tau, L));"
    from_raw = "b = rep_matrix(mu, J) + diag_pre_multiply(tau, L) * {0};"
    return Family(
        "vector[2] mu; vector<lower=0>[2] tau; cholesky_factor_corr[2] L; real<lower=0> sigma;",
        [Effect("b", "matrix[2, J]", prior, from_raw)],
        "mu ~ normal(0, 5); tau ~ normal(0, 3); L ~ lkj_corr_cholesky(2); sigma ~ normal(0, 3); "
        "y ~ normal(b[1, g]' + b[2, g]' .* x, sigma);",
        _lines(rng, is_strong, 0.5),
    )


def spline(rng: Generator, is_strong: bool) -> Family:
    """A penalised one, whose weights overlap and so are not independent given the rest."""
    t = rng.uniform(size=100)
    x = np.exp(-(((t[:, None] - np.linspace(0, 1, 15)) / 0.12) ** 2))
    return Family(
        "real mu; real<lower=0> tau; real<lower=0> sigma;",
        [normal("w", "K", "0", "tau")],
        "mu ~ normal(0, 5); tau ~ normal(0, 3); sigma ~ normal(0, 3); "
        "y ~ normal(mu + x * w, sigma);",
        {"K": 15, "x": x, "y": rng.normal(np.sin(9 * t) * (5.0 if is_strong else 0.25), 1)},
    )


def counts(rng: Generator, is_strong: bool) -> Family:
    g = _groups(35, 3, rng)
    x, level = rng.normal(size=len(g)), 4.0 if is_strong else -0.3
    y = rng.poisson(np.exp(level + 0.4 * x + rng.normal(0, 0.2 + 0.4 * is_strong, 35)[g - 1]))
    return Family(
        "real alpha; real beta; real<lower=0> tau;",
        [normal("u", "J", "0", "tau")],
        "alpha ~ normal(0, 5); beta ~ normal(0, 2); tau ~ student_t(3, 0, 2.5); "
        "y ~ poisson_log(alpha + beta * x + u[g]);",
        {"J": 35, "g": g, "x": x, "y": y},
    )


def raters(rng: Generator, is_strong: bool) -> Family:
    (g, h), n = np.indices((18, 10)).reshape(2, -1), np.full(180, 30 if is_strong else 1)
    sd = 1.0 if is_strong else 0.35
    y = rng.binomial(n, expit(rng.normal(0, sd, 18)[g] - rng.normal(0.5, sd, 10)[h]))
    return Family(
        "real mu; real<lower=0> tau_a; real<lower=0> tau_b;",
        [normal("a", "J", "0", "tau_a"), normal("b", "K", "mu", "tau_b")],
        "mu ~ normal(0, 3); tau_a ~ normal(0, 2); tau_b ~ normal(0, 2); "
        "y ~ binomial_logit(n, a[g] - b[h]);",
        {"J": 18, "K": 10, "g": g + 1, "h": h + 1, "n": n, "y": y},
    )


def regions(rng: Generator, is_strong: bool) -> Family:
    """With a flat prior on one scale, and a variance for the other, as in BUGS."""
    region, expected = _groups(8, 6, rng), 300.0 if is_strong else 3.0
    sd = 0.5 if is_strong else 0.15
    y = rng.poisson(expected * np.exp(rng.normal(rng.normal(0, sd, 8)[region - 1], sd)))
    return Family(
        "real mu; real<lower=0, upper=20> tau; real<lower=0> variance;",
        [normal("a", "K", "mu", "tau"), normal("b", "J", "a[region]", "sqrt(variance)")],
        "mu ~ normal(0, 5); variance ~ exponential(1); y ~ poisson_log(log(expected) + b);",
        {"J": len(region), "K": 8, "region": region, "expected": expected, "y": y},
    )


def local_level(rng: Generator, is_strong: bool) -> Family:
    prior = "level[1] ~ normal(0, tau); level[2:] ~ normal(level[:(T - 1)], tau);"
    y = rng.normal(2 + rng.normal(0, 2.0 if is_strong else 0.1, 40).cumsum(), 1)
    return Family(
        "real mu; real<lower=0> tau;",
        [Effect("level", "vector[T]", prior, "level = tau * cumulative_sum({0});")],
        "mu ~ normal(0, 5); tau ~ normal(0, 2); y ~ normal(mu + level, 1);",
        {"T": 40, "y": y},
    )


TUNED = (
    meta_analysis,
    one_way,
    few_data,
    rates,
    group_predictors,
    crossed,
    nested,
    many_nested,
    slopes,
    correlated_slopes,
    spline,
)
HELD_OUT = (counts, raters, regions, local_level)

# Words in the names of posteriordb's hierarchical models.
_IN_POSTERIORDB = ("bym2", "dogs_non", "eight_schools", "irt", "lsat", "radon")


def kind_of(model: str) -> str:
    family = model.partition("-")[0]
    if family == _BLIND.name:
        return family
    if family in (each.__name__ for each in HELD_OUT):
        return "held out"
    if family in (each.__name__ for each in TUNED):
        return "simulated"
    return "posteriordb, hierarchical" if any(it in model for it in _IN_POSTERIORDB) else OTHERS


def _declared(name: str, value: Array) -> str:
    shape, is_whole = np.shape(value), np.asarray(value).dtype.kind == "i"
    kinds = ("int", "array{} int") if is_whole else ("real", "vector{}", "matrix{}")
    return f"{kinds[len(shape)].format(list(shape))} {name};"


@dataclass(frozen=True)
class Hierarchy:
    simulate: Callable[[Generator, bool], Family]
    is_centred: bool
    is_strong: bool

    @property
    def model(self) -> str:
        form = "centred" if self.is_centred else "noncentred"
        return f"{self.simulate.__name__}-{form}-{'strong' if self.is_strong else 'weak'}"

    @property
    def _family(self) -> Family:
        return self.simulate(np.random.default_rng(0), self.is_strong)

    @property
    def data(self) -> dict[str, object]:
        return {name: np.asarray(value).tolist() for name, value in self._family.data.items()}

    @property
    def text(self) -> str:
        parameters, effects, model, data = self._family
        declared, assigned = "", ""
        for name, kind, prior, from_raw in effects:
            if self.is_centred:
                parameters, model = f"{parameters} {kind} {name};", f"{prior} {model}"
            else:
                raw = f"{name}_raw"
                parameters += f" {kind} {raw};"
                declared, assigned = f"{declared} {kind} {name};", assigned + from_raw.format(raw)
                flat = raw if kind.startswith("vector") else f"to_vector({raw})"
                model = f"{flat} ~ std_normal(); {model}"
        return (
            f"data {{ {' '.join(_declared(*each) for each in data.items())} }}\n"
            f"parameters {{ {parameters} }}\n"
            f"transformed parameters {{ {declared} {assigned} }}\n"
            f"model {{ {model} }}\n"
        )


@dataclass(frozen=True)
class Written:
    path: Path

    @property
    def model(self) -> str:
        return f"{_BLIND.name}-{self.path.stem}"

    @property
    def text(self) -> str:
        return self.path.read_text("utf-8")

    @property
    def data(self) -> Data:
        return json.loads(self.path.with_suffix(".json").read_bytes())


def hierarchies() -> list[Hierarchy | Written]:
    forms = product(TUNED + HELD_OUT, (True, False), (False, True))
    return [*(Hierarchy(*each) for each in forms), *map(Written, sorted(_BLIND.glob("*.stan")))]
