"""A class's samplers, model-written: each rule in each of the styles in which work is handed in."""

from itertools import cycle, islice
from pathlib import Path
from textwrap import indent

from tests.support import students

_WALK = students.RIGHT["walk"]
_WHOLE = """import numpy as np


def move(x, target, rng):
{body}

def sample(x, target, rng, n):
    chain = np.empty((n, len(x)))
    for row in chain:
        x = row[:] = move(x.copy(), target, rng)
    return chain
"""
_CLASS = "import numpy as np\n\n\nclass Mine:\n    def step(self, x, target, rng):\n{body}"

# On the correlated normal, with the verdict that each should get.
RULES = [
    *((students.GIBBS, "passes"),) * 3,
    *((students.RIGHT[name], "passes") for name in ("walk", "timid", "bold", "mala", "hmc")),
    (students.GIBBS_AT_ONCE, "biased"),
    (students.GIBBS.replace("np.sqrt(1 - rho**2)", "1 - rho**2"), "biased"),
    (students.WRONG["a lopsided proposal"], "biased"),
    (_WALK.replace("np.log(rng.random())", "rng.random()"), "biased"),
    ("    return x[2]\n", "error"),
]
FILES = [
    *((students.ADAPTING, "passes"),) * 6,
    *((students.CLASS, "passes"),) * 2,
    (students.NEVER_SETTLING, "biased"),
    (students.ACCEPTED_ONLY, "biased"),
    (students.HEAD + "    while True: pass\n", "timeout"),
    (students.HEAD + "    return x\n", "stuck"),
]


def write_class(folder: Path, size: int = 100) -> dict[str, str]:
    """Each file, with the verdict that it should get. A third are notebooks."""
    texts = [
        (text, verdict)
        for body, verdict in RULES
        for text in (
            students.HEAD + body,
            _CLASS.format(body=indent(body, "    ")),
            _WHOLE.format(body=body),
        )
    ]
    wanted = {}
    for number, (text, verdict) in enumerate(islice(cycle([*texts, *FILES]), size)):
        is_notebook = number % 10 in (0, 4, 8)
        path = folder / f"{number:03}.{'ipynb' if is_notebook else 'py'}"
        path.write_text(students.notebook(text) if is_notebook else text, "utf-8")
        wanted[str(path)] = verdict
    return wanted
