"""Gathers the licence of everything in the double-click app into one folder."""

import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

from bundle_contents import Entry, dependencies

_LICENCE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
# Their wheels hold no licence, so licences/ supplies it.
_SUPPLIED = ("pyside6", "shiboken6", "latex2mathml")


def write_licences(folder: Path, bundled: list[Entry]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(Path(__file__).with_name("licences"), folder)
    packages = dependencies() | {"PyInstaller": distribution("pyinstaller")}  # for its loader
    for name, package in packages.items():
        files = [file for file in package.files or () if _LICENCE.search(str(file))]
        texts = [file for file in files if file.suffix not in (".py", ".pyc")]
        if not texts and not name.lower().startswith(_SUPPLIED):
            sys.exit(f"error: {name} ships no licence file; add one to packaging/licences")
        for text in texts:
            _copy(Path(text.locate()), folder.joinpath(name, *text.parts[1:]))
    _copy(python_licence(), folder / "Python" / "LICENSE.txt")
    if shutil.which("dpkg-query"):
        _copy_debian_notices(folder / "system", bundled)
    with (folder / "README.txt").open("a", encoding="utf-8") as index:
        print("Python", sys.version.split()[0], file=index)
        for name in sorted(packages, key=str.lower):
            print(name, packages[name].version, file=index)


def python_licence() -> Path:
    """conda's Python on Windows has a name of its own for it, and LICENSE.txt may be conda's."""
    base, library = Path(sys.base_prefix), Path(sysconfig.get_path("stdlib"))
    for path in (base / "LICENSE_PYTHON.txt", library / "LICENSE.txt", base / "LICENSE.txt"):
        if path.is_file():
            return path
    sys.exit(f"error: this Python has no licence file in {base} or {library}")


def _copy_debian_notices(folder: Path, bundled: list[Entry]) -> None:
    sources = [Path(source) for _, source, kind in bundled if kind == "BINARY"]
    names = [f"*/{path.name}" for path in sources if str(path).startswith(("/lib", "/usr/lib"))]
    owners = subprocess.run(["dpkg-query", "--search", *names], capture_output=True)
    for package in {line.partition(":")[0] for line in owners.stdout.decode().splitlines()}:
        notice = Path("/usr/share/doc", package, "copyright")
        if notice.exists():
            _copy(notice, folder / f"{package}.txt")
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")  # which they cite


def _copy(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, destination)
