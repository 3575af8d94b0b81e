"""What goes into the double-click app, and what is left out."""

import re
import subprocess
import sys
from importlib.metadata import Distribution, distribution, packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from PyInstaller.depend.bindepend import get_imports

Entry = tuple[str, str, str]  # PyInstaller's destination, source and kind
_CODE = ("BINARY", "EXTENSION")

# Qt's hooks collect plugins for embedded screens, OpenGL, GTK, networks and photographs.
_UNUSED_QT = re.compile(
    r"PySide6/(Qt/)?(translations/|opengl32sw|Qt6Network|plugins/("
    r"egldeviceintegrations|generic|networkinformation|tls|xcbglintegrations|wayland-graphics"
    r"|platformthemes/libqgtk3|platforms/(lib)?q(direct2d|eglfs|linuxfb|minimal|vkkhrdisplay|vnc)"
    r"|imageformats/(lib)?q(icns|pdf|tga|tiff|wbmp|webp)))"
)
# Windows 10 has its own C runtime, and passes over a copy. The last is pyqtgraph's logo.
_UNUSED_FILES = re.compile(r"api-ms-win-|ucrtbase|pyqtgraph/icons/peegee")
# PySide6.QtOpenGL looks unused too, but pyqtgraph will not start without it.
_UNUSED_MODULES = [
    *("PySide6.QtNetwork", "PySide6.QtDBus", "tkinter", "readline", "pydoc_data"),
    *("_ssl", "_hashlib"),  # OpenSSL: nothing uses a network, and Python has its own SHA-256
    *("PIL.AvifImagePlugin", "PIL._avif", "PIL._imagingft", "PIL._imagingcms"),
    *("numba.np.ufunc.tbbpool", "numba.np.ufunc.omppool"),
]
# Stripping can break a library whose links were rewritten for its wheel, as NumPy's and Qt's were.
_STRIPPABLE = ("libpython*", "python3*/lib-dynload/*.so", "llvmlite/**/*.so", "numba/**/*.so")


def dependencies(name: str = "leapscope") -> dict[str, Distribution]:
    """The installed distribution, and all that it needs at run time."""
    package = distribution(name)
    found = {package.name: package}
    for needed in map(Requirement, package.requires or ()):
        if needed.marker is None or needed.marker.evaluate({"extra": ""}):
            found |= dependencies(needed.name)
    return found


def own_modules(root: Path) -> list[str]:
    """All of them, since samplers, targets, panels and studies are imported by name."""
    packages = ("leapscope", "app", "sim", "samplers", "resources")
    sources = [path for package in packages for path in (root / package).rglob("*.py")]
    names = (".".join(path.relative_to(root).with_suffix("").parts) for path in sources)
    return sorted(name.removesuffix(".__init__") for name in names if "__main__" not in name)


def unused_modules() -> list[str]:
    """Libraries would drag in pandas, Matplotlib or pytest if those happen to be installed."""
    needed, installed = dependencies().keys(), packages_distributions()
    strangers = [module for module, owners in installed.items() if needed.isdisjoint(owners)]
    return [*filter(str.isidentifier, strangers), *_UNUSED_MODULES]


def pruned(binaries: list[Entry], datas: list[Entry]) -> list[Entry]:
    """Without Qt's unused parts and, on Linux, the libraries that only those parts load."""
    kept = [each for each in binaries + datas if not _is_unused(Path(each[0]).as_posix())]
    if sys.platform != "linux":
        return kept
    code = {Path(name).name: source for name, source, kind in kept if kind in _CODE}
    unloaded = {Path(name).name for name, _, kind in kept if kind == "BINARY" and _is_shared(name)}
    for name in code.keys() - unloaded:  # the loader lists indirect needs as well
        unloaded -= {Path(needed).name for needed, _ in get_imports(code[name])}
    return [each for each in kept if Path(each[0]).name not in unloaded]


def strip_symbols(libraries: Path) -> None:
    """Debugging symbols take 50 MB on Linux."""
    found = [path for pattern in _STRIPPABLE for path in libraries.glob(pattern)]
    subprocess.run(["strip", "--strip-unneeded", *found], check=True)


def _is_unused(name: str) -> bool:
    return bool(_UNUSED_QT.match(name) or _UNUSED_FILES.match(name))


def _is_shared(name: str) -> bool:
    """One of Qt's or the system's libraries, which is there only because another links to it."""
    return name.startswith("PySide6/Qt/lib/") or ("/" not in name and "libpython" not in name)
