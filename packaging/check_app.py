"""Moves the built app away from the checkout, and uses it. Run it under on-screen. An app that was
built for Windows is run under wine. With --course it draws every lesson too, in minutes."""

import json
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import h5netcdf
import numpy as np
from keyboard import opened, xdotool
from outside import PATIENCE, ROOT, Account, WindowsAccount, expect, read_rows
from uses import check_sampling, check_uses, has_the_schools_mean

_MOST_MEGABYTES = 560
_PNG = b"\x89PNG"
# A model or a sampler may use these, though the app itself may not.
_NUMPY_MODEL = """import csv, fractions, numpy as np, numpy.fft, numpy.polynomial, statistics
from scipy import stats
parameters = ["x"]
def log_density(x): return stats.norm.logpdf(np.linalg.norm(np.fft.fft(x)))
"""


def check_contents(app: Path) -> None:
    size = sum(path.lstat().st_size for path in app.rglob("*")) / 1e6
    expect(size < _MOST_MEGABYTES, f"the app takes {size:.0f} MB, of at most {_MOST_MEGABYTES}")
    qt = ("LGPL-3.0.txt", "Qt-third-party.txt")
    for name in (*qt, "Python/LICENSE.txt", "llvmlite/**/LICENSE"):
        expect(any((app / "licences").glob(name)), f"it carries licences/{name}")


def check_menu_entry(account: Account) -> None:
    subprocess.run([account.program.with_name("add-to-menu")], env=account.environment, check=True)
    entry = account.home / ".local/share/applications/leapscope.desktop"
    subprocess.run(["desktop-file-validate", entry], check=True)
    expect(f'Exec="{account.program}"' in entry.read_text("utf-8"), "its menu entry points at it")


def check_libraries(account: Account) -> None:
    """These need libraries that nothing else does."""
    with h5netcdf.File(account.home / "fit.nc", "w") as file:
        group = file.create_group("posterior")
        group.dimensions = {"chain": 2, "draw": 500}
        group.create_variable("a", ("chain", "draw"), data=np.arange(1000.0).reshape(2, 500))
    account.run("diagnose", "fit.nc", "--csv", "nc.csv", "--figure", "nc.pdf")
    expect(float(read_rows(account.home / "nc.csv")[0]["mean"]) == 499.5, "it reads NetCDF")
    (account.home / "model.py").write_text(_NUMPY_MODEL, "utf-8")
    brief = ("--sampler", "mh", "--warmup", "100", "--draws", "200")
    account.run("sample", "--model", "model.py", *brief, "--csv", "model.csv")
    (x,) = read_rows(account.home / "model.csv")
    expect(abs(float(x["mean"])) < 5 * float(x["mcse"]), "a Python model has NumPy and SciPy")


def check_pictures(account: Account) -> None:
    small = ("--target", "normal", "--seeds", "2", "--evaluations", "20000")
    account.run("compare", *small, "--figure", "compare.png")
    expect((account.home / "compare.png").read_bytes().startswith(_PNG), "compare draws a figure")
    scene = account.typed(ROOT / "resources/scenes/figure-3.leapscope")
    account.run("render", scene, "--out", "3.png")
    expect((account.home / "3.png").read_bytes().startswith(_PNG), "render draws a scene")


def check_typesetting(account: Account) -> None:
    """A formula is drawn as curves. Without its font it would be spelt out, with no complaint."""
    position = {"reached": 1010, "iteration": 1005, "event": 1, "stepping": True}
    scene = {"run": {"sampler": "mh"}, "position": position, "layout": {"preset": "teach"}}
    (account.home / "step.leapscope").write_text(json.dumps(scene), "utf-8")
    account.run("render", "step.leapscope", "--panel", "step", "--out", "step.svg")
    picture = ElementTree.parse(account.home / "step.svg")
    words = "".join(each.text or "" for each in picture.iterfind(".//{*}text"))
    curves = [each for each in picture.iterfind(".//{*}path") if each.attrib["d"].count("C") > 20]
    is_set = curves and "=" not in words and "←" not in words
    expect(is_set, f"it typesets a step's {len(curves)} formulas")


def check_course(account: Account) -> None:
    """It compiles and draws nearly every sampler."""
    account.run("render", "course", "--out", "site/index.html")
    lessons = {path.stem for path in ROOT.glob("resources/lessons/*.toml")}
    pages = (account.home / "site").glob("*.html")
    drawn = {page.stem for page in pages if b"data:image/webp" in page.read_bytes()}
    expect(drawn == lessons, f"it writes the course's {len(lessons)} lessons as pages")


def check_moving(account: Account) -> None:
    compiled, app = account.kernels(), account.program.parent
    expect(compiled, f"it has compiled {len(compiled)} kernels")
    account.program = app.rename(app.with_name("moved again")) / account.program.name
    with opened(account) as window:
        check_sampling(window, "robot")
    expect(account.kernels() == compiled, "once moved, it compiles none of them again")


def check_fit(account: Account) -> None:
    with opened(account, *sorted(account.home.glob("fit_?.csv"))) as window:
        rows = window.until(window.metrics, "the fit")
    expect(has_the_schools_mean(rows), "the window opens a Stan fit, whose mean is right")


@contextmanager
def consoles_seen() -> Iterator[set[str]]:
    """The console windows that wine shows meanwhile, however briefly."""
    seen, is_over = set(), threading.Event()

    def watch() -> None:
        while not is_over.wait(0.05):
            seen.update(xdotool("search", "--onlyvisible", "--class", "conhost").split())

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield seen
    finally:
        is_over.set()


def check_a_console_would_be_seen(account: WindowsAccount) -> None:
    *start, _ = account.by_double_click()
    twin = account.typed(account.program.with_stem("leapscope-cli"))
    with consoles_seen() as seen:
        subprocess.run([*start, twin, "--help"], env=account.environment, timeout=PATIENCE)
    expect(seen, "a double-click on leapscope-cli.exe does open one")


def main(scratch: Path) -> None:
    app = Path(shutil.move(ROOT / "dist" / "leapscope", scratch / "the app, déplacée"))
    check_contents(app)
    home, for_windows = scratch / "Zoë Łoś", app / "leapscope.exe"
    if for_windows.exists():
        account = WindowsAccount(home, for_windows)
        with consoles_seen() as seen:
            check_uses(account)
        expect(not seen, "neither the app nor a child of it opens a console window")
        check_a_console_would_be_seen(account)
    else:
        account = Account(home, app / "leapscope")
        check_uses(account)
        check_menu_entry(account)
    for check in (check_moving, check_fit, check_libraries, check_pictures, check_typesetting):
        check(account)
    if "--course" in sys.argv:
        check_course(account)


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        main(Path(name))
