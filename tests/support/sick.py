"""Small sick Stan programs, in many styles, which share one simulated data set."""

import json
import tomllib
from functools import cache
from pathlib import Path

import numpy as np

from sim.models.load import build
from sim.models.source import Source

DECLARED = """data {
  int N;
  int J;
  array[N] int g;
  array[N] int h;
  vector[N] x;
  vector[N] year;
  vector[N] income;
  vector[N] twin;
  matrix[N, 3] X;
  vector[N] noise;
  vector[N] y;
  vector[N] apart;
  vector[N] sloped;
  vector[N] stepped;
  vector[N] mixed;
  vector[N] wait;
  array[N] int count;
  array[N] int above;
  vector[J] est;
  vector[J] se;
}
"""
PROGRAMS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@cache
def data():
    rng, count, groups = np.random.default_rng(0), 24, 6
    g, x, noise = np.arange(count) % groups, *rng.normal(size=(2, count))
    year, income = 2000 + 3 * rng.normal(size=count), rng.uniform(2e4, 9e4, count)
    levels, slopes = rng.normal(size=(2, groups))
    values = {
        "N": count,
        "J": groups,
        "g": g + 1,
        "h": np.arange(count) // groups + 1,
        "x": x,
        "year": year,
        "income": income,
        "twin": x + 0.002 * rng.normal(size=count),
        "X": np.column_stack([np.ones(count), year, income]),
        "noise": noise,
        "y": 1 + 0.5 * x + 0.5 * noise,
        "apart": 3 + levels[g] + 0.02 * noise,
        "sloped": 3 + levels[g] + (1 + slopes[g]) * x + 0.02 * noise,
        "stepped": 2.0 * (x > 0.2) + 0.3 * noise,
        "mixed": np.where(g % 2, 2, -2) + 0.4 * noise,
        "wait": 1 + rng.exponential(1, count),
        "count": rng.poisson(np.exp(0.5 + income / 1e5)),
        "above": (x > 0).astype(int),
        "est": 0.5 * rng.normal(size=groups),
        "se": np.ones(groups),
    }
    return {name: np.asarray(each).tolist() for name, each in values.items()}


def source(text):
    """`text` lacks the data block."""
    functions, mark, rest = text.rpartition("// data\n")
    whole = functions + DECLARED + (rest if mark else text)
    return Source(language="stan", file="sick.stan", text=whole, data=json.dumps(data()))


def target(text):
    return build(source(text), trial=False)
