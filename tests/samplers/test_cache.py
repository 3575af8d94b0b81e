"""Kernels come from the cache in a second process, and work without one."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from samplers.core import cache, cache_folder
from samplers.core.jit import kernel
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
    output = subprocess.check_output(command, cwd=ROOT, env=os.environ | environment)
    *there, compilations = output.decode().split()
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


def doubled(x):
    return 2 * x


def is_loaded():
    """Makes a small kernel, checks its answer, and says if it came from the cache."""
    compiled = kernel("float64(float64)")(doubled)
    assert compiled(21.0) == 42
    return bool(compiled.stats.cache_hits)


@pytest.fixture
def kept(tmp_path, monkeypatch):
    """The small kernel's file, in a cache of its own."""
    monkeypatch.setenv("LEAPSCOPE_CACHE", str(tmp_path))
    assert not is_loaded()
    (file,) = (each for each in tmp_path.rglob("*") if each.is_file())
    return file


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-100], lambda data: data[:400] + bytes(200) + data[600:]],
    ids=["empty", "cut", "zeroed in its machine code"],
)
def test_a_damaged_kernel_is_compiled_anew_and_mended(kept, damage):
    kept.write_bytes(damage(kept.read_bytes()))
    assert [is_loaded(), is_loaded()] == [False, True]


def test_a_kernel_that_can_be_neither_read_nor_replaced_is_compiled_anew(kept):
    kept.unlink()
    kept.mkdir()
    assert not is_loaded()
    assert list(kept.parent.iterdir()) == [kept]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EACCES, errno.EROFS])
def test_a_full_or_read_only_cache_is_still_read_and_is_left_tidy(kept, monkeypatch, code):
    def fail(path, _):
        path.touch()
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(Path, "write_bytes", fail)
    assert is_loaded()
    kept.unlink()
    assert not is_loaded()
    assert not list(kept.parent.iterdir())


def test_a_denied_folder_is_tried_once(tmp_path, monkeypatch):
    tries = []

    def deny(path, *_):
        tries.append(path)
        raise PermissionError

    monkeypatch.setenv("LEAPSCOPE_CACHE", str(tmp_path))
    monkeypatch.setattr(Path, "touch", deny)
    assert (cache_folder.folder.__wrapped__(), len(tries)) == (None, 1)


def test_a_kernel_rounds_alike_when_it_is_compiled_and_when_it_is_loaded(tmp_path):
    """The metric's fit has parts that are not inlined, and sums that may be reordered."""
    program = """
import numpy as np
from samplers.dynamics.auto.shape import fit_shape
for dim in range(2, 12):
    points, gradients = np.random.default_rng(dim).normal(size=(2, 90, dim))
    print(fit_shape(points, gradients, np.ones(dim), dim)[0].tobytes().hex())
print(len(fit_shape.stats.cache_hits))
"""
    command, cold = [sys.executable, "-c", program], os.environ | {"LEAPSCOPE_CACHE": str(tmp_path)}
    first, second = (subprocess.check_output(command, cwd=ROOT, env=cold).split() for _ in range(2))
    assert (first.pop(), second.pop()) == (b"0", b"1")
    assert first == second
