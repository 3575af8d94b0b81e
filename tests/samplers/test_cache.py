"""Kernels come from the cache in a second process, and work without one."""

import os
import subprocess
import sys

from samplers.core import cache
from samplers.registry import SAMPLERS
from sim.targets.registry import TARGETS
from tests.support.planted import ROOT
from tests.support.runs import all_positions, sampled

PROGRAM = """
import sys
from numba.core import event
with event.install_recorder("numba:compile") as compiled:
    from tests.support.runs import all_positions, sampled
    for pair in sys.argv[1:]:
        sampler, target = pair.split(":")
        print(all_positions(sampled(5, sampler=sampler, target=target, chains=1)).sum().hex())
print(len(compiled.buffer))
"""


def here_and_in_another_process(pairs, **environment):
    """Each run's fingerprint in both, and how many times the other process compiled."""
    runs = [sampled(5, sampler=sampler, target=target, chains=1) for sampler, target in pairs]
    command = [sys.executable, "-c", PROGRAM, *map(":".join, pairs)]
    output = subprocess.check_output(command, cwd=ROOT, env=os.environ | environment, text=True)
    *there, compilations = output.split()
    return [all_positions(run).sum().hex() for run in runs], there, int(compilations)


def test_a_second_process_compiles_nothing_and_makes_the_same_draws():
    pairs = [(sampler, "robot") for sampler in SAMPLERS]
    pairs += [("nuts", target) for target in TARGETS if target != "formula"]
    here, there, compilations = here_and_in_another_process(pairs)
    assert there == here
    assert compilations == 0


def test_kernels_are_compiled_anew_if_the_cache_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()  # not even root can make a folder inside a file
    here, there, compilations = here_and_in_another_process(
        [("rejection", "normal")], LEAPSCOPE_CACHE=str(tmp_path / "file" / "cache")
    )
    assert there == here
    assert compilations > 0


def test_a_change_to_a_callee_in_another_folder_changes_the_stamp(tmp_path):
    def stamp(number, callee, bystander):
        sources = {
            "one/kernel": "from samplers.two.middle import part",
            "two/middle": "from samplers.three import callee",
            "three/callee": callee,
            "one/story": bystander,
        }
        for name, source in sources.items():
            file = tmp_path / str(number) / "samplers" / f"{name}.py"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(source, "utf-8")
        return cache.stamp(tmp_path / str(number), ["samplers.one.kernel"])

    assert stamp(0, "A = 1", "") == stamp(1, "A = 1", "B = 2") != stamp(2, "A = 2", "")
