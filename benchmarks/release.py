"""This tree beside a checkout of release 1.0: the same draws, bit for bit, and the same speed.

python -m benchmarks.release PATH. The window's figures need a display.
"""

import json
import os
import subprocess
import sys
import time
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import medians, print_table

HERE = Path(__file__).parents[1]
_DRAW = """
import hashlib, json, sys, time
from sim.run import sample
from sim.spec import RunSpec
found = []
for settings, draws in json.loads(sys.argv[1]):
    sample(spec := RunSpec.of(**settings), 1, 1)
    began = time.process_time()
    run = sample(spec, draws, 1)
    seconds = time.process_time() - began
    values = b"".join(run.values(index, 0, run.length).tobytes() for index in (0, 1))
    found.append((hashlib.sha256(values).hexdigest(), seconds))
print(json.dumps(found))
"""
_TOYS = ("correlated", "mixture", "banana", "donut", "funnel", "funnel-noncentred", "robot", "arm")
_FORMULAS = ("-(x^2 + y^2)/2 + sin(3*x)", "2log(x) - x - (y - x)^2/2")
TARGETS = [{"target": "normal", "dim": 19}, {"target": "robot", "gradient": "forward-difference"}]
TARGETS += [{"target": name} for name in _TOYS] + [{"formula": text} for text in _FORMULAS]
TUNINGS = [{"sampler": "rejection"}, {"sampler": "rejection", "envelope_scale": 0.3}]
for _sampler in ("mh", "hmc", "nuts-slice", "nuts"):
    _markov = {"sampler": _sampler, "warmup": 160}
    TUNINGS += [_markov | {"adapt": True, "metric": it} for it in ("unit", "diagonal", "dense")]
    TUNINGS += [
        _markov | {"adapt": False, "skip_metropolis" if _sampler == "mh" else "euler": it}
        for it in (False, True)
    ]
TIMED = {
    "`nuts`, 2-D normal": ({"target": "normal"}, 100_000),
    "`nuts`, 100-D normal": ({"target": "normal", "dim": 100}, 10_000),
    "`hmc`, banana": ({"target": "banana", "sampler": "hmc"}, 100_000),
    "`mh`, banana": ({"target": "banana", "sampler": "mh"}, 1_000_000),
    "`rejection`, robot": ({"sampler": "rejection"}, 100_000),
}


def python_in(tree: Path, *arguments: str, cold: bool = False) -> list:
    with TemporaryDirectory() as home:
        more = {"PYTHONPATH": str(tree), "XDG_CONFIG_HOME": home, "BEGAN": repr(time.time())}
        if cold:  # the arm's last bit depends on what was compiled before it, as it did in 1.0
            more["LEAPSCOPE_CACHE"] = home
        command = [sys.executable, *arguments]
        return json.loads(subprocess.check_output(command, cwd=tree, env=os.environ | more))


def costs(tree: Path, _seed: int) -> list[float]:
    sampling = [
        seconds for _, seconds in python_in(tree, "-c", _DRAW, json.dumps([*TIMED.values()]))
    ]
    start_up = python_in(tree, "-m", "benchmarks.probes.start_up", "leapscope")
    return [*sampling, *start_up, python_in(tree, "-m", "benchmarks.probes.frame_cost")[0] / 1000]


def main(release: Path) -> None:
    cases = [(target | tuning | {"chains": 2}, 40) for target, tuning in product(TARGETS, TUNINGS)]
    old, new = (
        python_in(tree, "-c", _DRAW, json.dumps(cases), cold=True) for tree in (release, HERE)
    )
    differing = [case for (case, _), a, b in zip(cases, old, new, strict=True) if a[0] != b[0]]
    print(
        f"{len(cases) - len(differing)} of {len(cases)} settings give the same draws.",
        *differing,
        sep="\n",
    )

    found = medians({"old": partial(costs, release), "new": partial(costs, HERE)}, 3)
    names = [*TIMED, "The window shows", "Draws appear", "A frame of every panel"]
    rows = zip(names, found["old"], found["new"], strict=True)
    print_table(
        "Beside release 1.0",
        ["Seconds for", "1.0", "Now", "Ratio"],
        ([name, f"{old:.3f}", f"{new:.3f}", f"{new / old:.2f}"] for name, old, new in rows),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
