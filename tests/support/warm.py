"""A pytest plugin. It compiles the kernels before xdist starts its workers, each of which would
otherwise compile them all on a cold cache."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

_PROGRAM = """
import json, sys
from sim.run import Run
from sim.spec import RunSpec
for settings in json.loads(sys.argv[1]):  # a kernel compiles when its first stepper is made
    Run(RunSpec.of(chains=1, **settings))
"""


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    from samplers.registry import SAMPLERS
    from sim.targets.registry import TARGETS

    def compile_in_a_process(runs):
        command = [sys.executable, "-c", _PROGRAM, json.dumps(runs)]
        subprocess.run(command, cwd=Path(__file__).parents[2], check=True)

    samplers = [{"sampler": name, "target": "normal"} for name in SAMPLERS]
    targets = [{"sampler": "mh", "target": name} for name in TARGETS if name != "formula"]
    auto = {"target": "normal", "metric": "auto"}
    with ThreadPoolExecutor() as pool:
        list(pool.map(compile_in_a_process, [[*samplers[:5], *targets], [*samplers[5:], auto]]))
