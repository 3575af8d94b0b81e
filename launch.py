"""Runs Leapscope from a clone, in a .venv that it makes from requirements.lock when needed.

python launch.py [ARGUMENTS]         open the window, or pass the arguments to `leapscope`
python launch.py test [ARGUMENTS]    run the tests, passing the arguments to pytest
python launch.py lint                check style, types and the layers of imports
python launch.py build               build the double-click app in dist/
"""

import sys

if not (3, 11) <= sys.version_info[:2] <= (3, 13):  # before anything that an old Python lacks
    sys.exit(
        f"error: Leapscope needs Python 3.11, 3.12 or 3.13, and this is {sys.version.split()[0]}. "
        "Try python3.13 launch.py, or on Windows py -3.13 launch.py."
    )

import hashlib
import os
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
    "lint": ["ruff check", "ruff format --check", "mypy", "lint-imports"],
    "build": ["pyinstaller --noconfirm --log-level WARN build.spec"],
}


def note_for(part: str) -> Path:
    """Its name changes with the pins, with Python, and if the clone is moved."""
    recipe = (LOCK.read_text("utf-8"), PROJECT, sys.version, sys.base_prefix, ROOT)
    return NOTES / f"{part}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]}"


def prepare(task: str | None) -> None:
    lacks_tools = task is not None and not note_for(task).exists()
    # An interrupted pip may leave half a package, which it would later take for a whole one.
    if not note_for("app").exists() or (lacks_tools and UNFINISHED.exists()):
        make_environment()
        install("app", "--editable", str(ROOT))
        set_up(SCRIPTS / "python", "-m", "compileall", "-q", "app", "sim", "samplers")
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
    pip = (SCRIPTS / "python", "-m", "pip", "install", "--disable-pip-version-check")
    options = ("--compile", "--constraint", LOCK.name)
    set_up(*pip, *options, *requirements, hint="Check the network and the disk, and try again.")
    UNFINISHED.replace(note_for(part))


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
