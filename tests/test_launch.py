"""launch.py on systems that this one only imitates."""

import platform
import runpy
import sys

import pytest
from packaging.requirements import Requirement

import launch


@pytest.fixture
def pretend(monkeypatch):
    def pretend(system, version, machine, python=(3, 13)):
        monkeypatch.setattr(platform, "mac_ver", lambda: (version, (), machine))
        monkeypatch.setattr(platform, "libc_ver", lambda: ("glibc" * (system == "linux"), version))
        monkeypatch.setattr(platform, "machine", lambda: machine)
        imitation = type("sys", (), vars(sys) | {"platform": system, "version_info": python})
        monkeypatch.setattr(launch, "sys", imitation)

    return pretend


@pytest.mark.parametrize(
    ("system", "version", "machine", "is_qt_pinned", "has_last_intel_numba"),
    [
        ("darwin", "15.1", "arm64", True, False),
        ("darwin", "13.6.1", "arm64", False, False),
        ("darwin", "12.7", "x86_64", False, True),
        ("linux", "2.34", "x86_64", True, False),
        ("linux", "2.28", "x86_64", False, False),
        ("win32", "", "AMD64", True, False),
    ],
)
def test_each_system_gets_pins_that_it_can_install(
    pretend, system, version, machine, is_qt_pinned, has_last_intel_numba
):
    pretend(system, version, machine)
    launch.check_system()
    lines = [Requirement(line) for line in launch.pins().splitlines() if line[0].isalpha()]
    there = {"sys_platform": system, "platform_machine": machine}
    pins = {
        pin.name: pin.specifier for pin in lines if not pin.marker or pin.marker.evaluate(there)
    }
    assert ("pyside6-essentials" in pins, "shiboken6" in pins) == (is_qt_pinned, is_qt_pinned)
    assert ("0.62.1" in pins["numba"]) == has_last_intel_numba


@pytest.mark.parametrize(
    ("computer", "complaint"),
    [
        (("darwin", "11.7", "x86_64"), "macOS at version 12 or later, and this is 11.7"),
        (("linux", "2.17", "x86_64"), "glibc at version 2.28"),
        (("linux", "2.36", "aarch64"), "glibc on Arm at version 2.39"),
        (("darwin", "15.1", "x86_64", (3, 14)), "Numba has no build.*Use Python 3.13"),
        (("linux", "2.31", "x86_64", (3, 14)), "Qt has no build.*Use Python 3.13"),
    ],
)
def test_a_system_that_cannot_work_is_told_why_before_any_download(pretend, computer, complaint):
    pretend(*computer)
    with pytest.raises(SystemExit, match=complaint):
        launch.check_system()


@pytest.mark.parametrize(
    ("said", "hint"),
    [
        ("ERROR: No matching distribution found for numba", "no build for this system"),
        ("Retrying after NewConnectionError. No matching distribution", "Check the network"),
        ("OSError: [Errno 28] No space left on device", "disk is full"),
        ("something new", r"reason above\.$"),
    ],
)
def test_a_failed_install_is_blamed_on_its_cause(capsys, said, hint):
    with pytest.raises(SystemExit, match=hint):
        launch.quietly(sys.executable, "-Sc", f"raise SystemExit({said!r})")
    assert said in capsys.readouterr().err


def test_an_install_that_works_is_quiet(capfd):
    launch.quietly(sys.executable, "-Sc", "print('Collecting numba')")
    assert capfd.readouterr() == ("", "")


def test_the_linter_forbids_text_with_no_encoding():
    faults = runpy.run_path(launch.ROOT / "packaging" / "check_encodings.py")["faults"]
    bad = ["(a / b).read_text()", "a.write_text(b)", "a.open('w')", "a.run(b, text=True)"]
    good = ["a.read_text('utf-8')", "a.open('rb')", "a.open('w', encoding=b)", "tutor.open(a)"]
    assert sorted(faults("\n".join(bad + good))) == [1, 2, 3, 4]
