"""Runs Leapscope from a clone, in a .venv that it makes from requirements.lock when needed.

python launch.py [ARGUMENTS]         open the window, or pass the arguments to `leapscope`
python launch.py test [ARGUMENTS]    run the tests, passing the arguments to pytest
python launch.py lint                check style, types and the layers of imports
python launch.py build               build the double-click app in dist/
"""

import sys

if not (3, 11) <= sys.version_info[:2] <= (3, 14):  # before anything that an old Python lacks
    sys.exit(
        f"error: Leapscope needs Python 3.11 to 3.14, and this is {sys.version.split()[0]}. "
        "Try python3.13 launch.py, or on Windows py -3.13 launch.py."
    )

import hashlib
import os
import platform
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent
LOCK, VENV = ROOT / "requirements.lock", ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
NOTES = VENV / "launch-notes"  # a file for each finished install, and one while pip is at work
UNFINISHED = NOTES / "unfinished"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]

# Each task needs the optional dependencies of the same name.
TASKS = {
    "test": ["pytest -n auto --maxprocesses 4 --dist worksteal"],
    "lint": [
        "ruff check",
        "ruff format --check",
        "python packaging/check_encodings.py",
        "mypy",
        "lint-imports",
    ],
    "build": ["pyinstaller --noconfirm --log-level WARN build.spec"],
}


# The oldest system that the locked Qt runs on, and the oldest that any usable Qt does.
QT_NEEDS = {
    "macOS": ((14,), (12,)),
    "glibc": ((2, 34), (2, 28)),
    "glibc on Arm": ((2, 39), (2, 39)),
}
# What pip says, and what to do about it. A dead network also finds no distribution, so is first.
HINTS = {
    "No space left|not enough space|quota exceeded": "The disk is full. It needs about 1 GB.",
    "ConnectionError|ProxyError|SSLError|Timeout|timed out|Retrying": (
        "The package index could not be reached. Check the network or the proxy, and try again."
    ),
    "No matching distribution|ResolutionImpossible": (
        "A library has no build for this system and this Python, or your package index lacks it. "
        "docs/installing.md lists the systems that are supported."
    ),
    "Permission denied|Access is denied": ".venv cannot be written. Close Leapscope if it is open.",
    "Long Path": "The paths are too long for Windows. Move this folder nearer the drive's root.",
}


def system() -> "tuple[str, tuple[int, ...]]":
    """Its key in QT_NEEDS, if it has one, and its version."""
    if sys.platform == "darwin":
        name, version = "macOS", platform.mac_ver()[0]
    else:
        name, version = platform.libc_ver()
        name += " on Arm" * (platform.machine() == "aarch64")
    numbers = tuple(map(int, re.findall(r"\d+", version)[:2]))
    is_known = name in QT_NEEDS and numbers and numbers != (10, 16)  # an alias of every later macOS
    return (name, numbers) if is_known else ("", ())


def check_system() -> None:
    name, version = system()
    if name and version < QT_NEEDS[name][1]:
        least, found = (".".join(map(str, each)) for each in (QT_NEEDS[name][1], version))
        sys.exit(f"error: Qt needs {name} at version {least} or later, and this is {found}.")
    is_intel_mac = sys.platform == "darwin" and platform.machine() == "x86_64"
    has_old_qt = (name == "macOS" and version < (13,)) or (name == "glibc" and version < (2, 34))
    if sys.version_info >= (3, 14) and (is_intel_mac or has_old_qt):
        library = "Numba" if is_intel_mac else "Qt"
        sys.exit(f"error: {library} has no build for Python 3.14 on this system. Use Python 3.13.")


def pins() -> str:
    """The lock. On a system too old for its Qt, pip is left to find the newest Qt that fits."""
    (name, version), text = system(), LOCK.read_text("utf-8")
    is_old = name and version < QT_NEEDS[name][0]
    return re.sub(r"(?m)^(pyside6|shiboken6).*\n", "", text) if is_old else text


def note_for(part: str) -> Path:
    """Its name changes with the pins, with Python, and if the clone is moved."""
    recipe = (pins(), PROJECT, sys.version, sys.base_prefix, ROOT)
    return NOTES / f"{part}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]}"


def prepare(task: str | None) -> None:
    lacks_tools = task is not None and not note_for(task).exists()
    # An interrupted pip may leave half a package, which it would later take for a whole one.
    if not note_for("app").exists() or (lacks_tools and UNFINISHED.exists()):
        check_system()
        make_environment()
        install("app", "--editable", str(ROOT))
        set_up(SCRIPTS / "python", "-m", "compileall", "-q", "leapscope", "app", "sim", "samplers")
    if task and not note_for(task).exists():
        install(task, *PROJECT["optional-dependencies"][task])


def make_environment() -> None:
    if VENV.exists() and any(VENV.iterdir()) and not NOTES.exists():
        sys.exit(f"error: launch.py did not make {VENV}, so will not replace it. Move it away.")
    NOTES.mkdir(parents=True, exist_ok=True)
    for old in (*NOTES.iterdir(), *VENV.iterdir()):
        if old.is_symlink() or old.is_file():
            old.unlink()
        elif old != NOTES:
            shutil.rmtree(old)
    set_up(sys.executable, "-m", "venv", VENV, hint="On Debian or Ubuntu, install python3-venv.")


def install(part: str, *requirements: str) -> None:
    what = "Leapscope's libraries" if part == "app" else f"the {part} tools"
    print(f"Installing {what} in {VENV}. This happens once.", file=sys.stderr)
    UNFINISHED.touch()
    constraints = NOTES / "pins.txt"
    constraints.write_text(pins(), "utf-8")
    pip = (SCRIPTS / "python", "-m", "pip", "install", "--disable-pip-version-check", "--no-input")
    options = ("--compile", "--only-binary", ":all:", "--constraint", constraints.relative_to(ROOT))
    quietly(*pip, *options, *requirements)
    UNFINISHED.replace(note_for(part))


def quietly(*command: str | Path) -> None:
    """Show pip's progress on one line. What else it says is shown only if it fails."""
    said = []
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
    environment = os.environ | {"PYTHONUTF8": "1"}
    with subprocess.Popen(command, cwd=ROOT, env=environment, encoding="utf-8", **streams) as pip:
        for line in pip.stdout:
            said.append(line)
            step = re.match(r"Collecting [\w.-]+|Installing collected packages", line)
            if step and sys.stderr.isatty():
                print(f"{step[0] + '...':50}", end="\r", file=sys.stderr, flush=True)
            elif "Retrying" in line:
                print("The package index is not answering; trying again.", file=sys.stderr)
    if sys.stderr.isatty():
        print(" " * 50, end="\r", file=sys.stderr, flush=True)
    if pip.returncode:
        text = "".join(said)
        hint = next((hint for sign, hint in HINTS.items() if re.search(sign, text)), "")
        print(*(line[:300].rstrip() for line in said[-12:]), sep="\n", file=sys.stderr)
        sys.exit(f"error: pip failed, for the reason above. {hint}".strip())


def set_up(*command: str | Path, hint: str = "") -> None:
    """Its output goes to standard error, which leaves standard output to the command's table."""
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit(f"error: {command[2]} failed, for the reason above. {hint}".strip())


def become(tool: str, *arguments: str) -> None:
    """Hand over this process, so that signals reach the tool. Windows cannot, and waits."""
    command = [str(SCRIPTS / tool), *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def main(arguments: list[str]) -> None:
    task = arguments[0] if arguments and arguments[0] in TASKS else None
    prepare(task)
    if task is None:
        return become("leapscope", *arguments)
    os.chdir(ROOT)
    *earlier, last = (line.split() for line in TASKS[task])
    for tool, *options in earlier:
        status = subprocess.call([SCRIPTS / tool, *options])  # := would not parse on Python 3.7
        if status:
            sys.exit(status)
    return become(*last, *arguments[1:])


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run the same command to try again.")
    except OSError as error:
        sys.exit(f"error: {error}")
