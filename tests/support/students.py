"""Samplers as students write them, right and wrong."""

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


def written(folder, body, name="mine.py"):
    """The body's first line is line 6 of the file."""
    path = folder / name
    path.write_text(HEAD + body, "utf-8")
    return path
