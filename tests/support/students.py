"""Samplers as students write them, right and wrong."""

import json

import numpy as np

HEAD = "import sys\nimport numpy as np\n\n\ndef step(x, target, rng):\n"


def _walk(proposal, ending="x"):
    return f"""    y = {proposal}
    if np.log(rng.random()) < target(y) - target(x):
        return y
    return {ending}
"""


def _mala(correction):
    return f"""    mean = lambda q: q + 0.5 * target.gradient(q)
    y = mean(x) + rng.normal(size=len(x))
    back, forth = x - mean(y), y - mean(x)
    log_ratio = target(y) - target(x) + {correction}
    return y if np.log(rng.random()) < log_ratio else x
"""


def _hmc(last_kick):
    return f"""    p = rng.normal(size=len(x))
    q, before = x.copy(), target(x) - p @ p / 2
    p += 0.15 * target.gradient(q)
    for i in range(4):
        q += 0.3 * p
        p += (0.3 if i < 3 else {last_kick}) * target.gradient(q)
    return q if np.log(rng.random()) < target(q) - p @ p / 2 - before else x
"""


WALK = "x + rng.normal(size=len(x))"
RIGHT = {
    "walk": _walk(WALK),
    "timid": _walk("x + 0.05 * rng.normal(size=len(x))"),
    "bold": _walk("x + 8 * rng.normal(size=len(x))"),
    "mala": _mala("(forth @ forth - back @ back) / 2"),
    "hmc": _hmc(0.15),
}
WRONG = {
    "no Hastings ratio": _mala("0"),
    "a lopsided proposal": _walk("x + rng.uniform(-0.9, 1.1, len(x))"),
    "retrying until accepted": _walk(WALK, "step(x, target, rng)"),
    "a missing half kick": _hmc(0),
}
RETRYING_ONCE = f"""    for _ in range(2):
        y = {WALK}
        if np.log(rng.random()) < target(y) - target(x):
            return y
    return x
"""


GIBBS = """    rho = 0.95
    x[0] = rng.normal(rho * x[1], np.sqrt(1 - rho**2))
    x[1] = rng.normal(rho * x[0], np.sqrt(1 - rho**2))
    return x
"""
GIBBS_AT_ONCE = "    return rng.normal(0.95 * x[::-1], np.sqrt(1 - 0.95**2))\n"
REDRAWING = f"""    y = {WALK}
    while target(y) == -np.inf:
        y = {WALK}
    return y if np.log(rng.random()) < target(y) - target(x) else x
"""

# These are whole files.
CLASS = """import numpy as np


class Walk:
    def __init__(self, width=0.5, tries=1):
        self.width, self.here = width, None

    def step(self, x, target, rng):
        if self.here is None:
            self.here = target(x)
        y = x + self.width * rng.normal(size=len(x))
        if np.log(rng.random()) < (there := target(y)) - self.here:
            self.here = there
            return y
        return x
"""
ADAPTING = """import numpy as np


class Tuned:
    width, count = 1.0, 0

    def step(self, x, target, rng):
        y = x + self.width * rng.normal(size=len(x))
        is_accepted = np.log(rng.random()) < target(y) - target(x)
        self.count += 1
        self.width *= np.exp((is_accepted - 0.3) / self.count**0.7)
        return y if is_accepted else x
"""
NEVER_SETTLING = ADAPTING.replace(
    "*= np.exp((is_accepted - 0.3) / self.count**0.7)",
    "= 1.0 if self.count < 200 else 0.05 + x @ x",
)
CHAIN = """import numpy as np


def sample(x, target, rng, n, width=1.5):
    chain = [x]
    for _ in range(n):
        y = x + width * rng.normal(size=len(x))
        if np.log(rng.random()) < target(y) - target(x):
            x = y
        chain.append(x)
    return np.array(chain)
"""
ACCEPTED_ONLY = CHAIN.replace("        chain.append", "            chain.append")


def folded(points):
    """The log density of a normal in the first quadrant."""
    return np.where((points > 0).all(axis=-1), -(points**2).sum(axis=-1) / 2, -np.inf)


def half_normal():
    return lambda point, _: (float(folded(point)), None)


def notebook(*cells):
    """With the magics, plots and trials that a notebook gathers."""
    before = "%matplotlib inline\n!pip install seaborn\nimport matplotlib.pyplot as plt"
    after = [
        "%%time\nfig, (a, b, c) = plt.subplots(1, 3)\nplt.plot([1, 2])\nplt.show()",
        "for step in range(3):\n    print(step)",
        "%%bash\necho it's not Python",
        "draws = np.loadtxt('missing.csv')",
    ]
    code = [
        {"cell_type": "code", "source": each.splitlines(True), "outputs": []}
        for each in (before, *cells, *after)
    ]
    title = {"cell_type": "markdown", "source": ["# Homework\n", "def step(): my answer"]}
    return json.dumps({"nbformat": 4, "metadata": {}, "cells": [title, *code]})


def written(folder, body, name="mine.py"):
    """The body's first line is line 6 of the file."""
    path = folder / name
    path.write_text(HEAD + body, "utf-8")
    return path
