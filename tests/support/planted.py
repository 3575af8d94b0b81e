"""Plants bugs in a copy of the samplers' source, and measures that copy in another process.

NUTS has no use for `tuning.steps`, so that number picks the bug and one compilation serves all.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.densities import NORMAL, runner_on
from tests.support.invariance import invariance, prepared_runner

ROOT = Path(__file__).parents[2]
VARIANTS = ("nuts", "nuts-slice")

# The file, a piece of its source, and what that becomes. BUG is true when this bug is picked.
BUGS = {
    # Both ends of a subtree then show the momentum of its outer end.
    "shared momentum": (
        "tree.py",
        "    note(batch, Kind.U_TURN,",
        "    if BUG and left * right > 0:\n"
        "        turned = (products[1] if left > 0 else products[0]) < 0.0\n"
        "    note(batch, Kind.U_TURN,",
    ),
    # The top's rule, min(1, W₂ / W₁), is used inside subtrees too.
    "wrong selection": ("tree.py", "new, at_top, rng.random()", "new, at_top or BUG, rng.random()"),
    "no subtree check": (
        "nuts.py",
        "if turned:\n                return span, Stop.SUBTREE",
        "if turned and not BUG:\n                return span, Stop.SUBTREE",
    ),
    "one span": ("tree.py", "or first.left == first.right", "or first.left == first.right or BUG"),
}


def measure_with_bugs(folder):
    copy = shutil.copytree(ROOT / "samplers", folder / "samplers")
    for number, (name, right, wrong) in enumerate(BUGS.values(), start=1):
        source = (copy / name).read_text(encoding="utf-8")
        assert source.count(right) == 1, f"{name} has changed: plant bug {number} anew"
        wrong = wrong.replace("BUG", f"(chain.tuning.steps == {number})")
        (copy / name).write_text(source.replace(right, wrong), encoding="utf-8")
    program = f"import sys; sys.path.insert(1, {str(ROOT)!r}); import {__name__} as m; m.report()"
    output = subprocess.check_output([sys.executable, "-c", program], cwd=folder)
    return json.loads(output)


def report():
    found = {}
    for number, bug in enumerate(["none", *BUGS]):
        runners = {sampler: prepared_runner(sampler, "unit", "skewed") for sampler in VARIANTS}
        runners["variance"] = runner_on(NORMAL, sampler="nuts-slice", step_size=0.5)
        runners["depth"] = runner_on(NORMAL, step_size=0.42, adapt=False)
        for runner in runners.values():
            runner.chain.tuning.steps = number
        found[bug] = {sampler: invariance(runners[sampler], "skewed")[0] for sampler in VARIANTS}
        found[bug]["variance"] = runners["variance"].draw(40_000)[0].var()
        found[bug]["depth"] = int(runners["depth"].draw(2000)[1]["tree_depth"].max())
    print(json.dumps(found))
