"""Moves the built app away from the checkout, and uses it. Run it under on-screen."""

import json
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from outside import ROOT, Account, expect

_MOST_MEGABYTES = 560
_PNG = b"\x89PNG"


def check_contents(app: Path) -> None:
    size = sum(path.lstat().st_size for path in app.rglob("*")) / 1e6
    expect(size < _MOST_MEGABYTES, f"the app takes {size:.0f} MB, of at most {_MOST_MEGABYTES}")
    qt = ("LGPL-3.0.txt", "Qt-third-party.txt")
    for name in (*qt, "Python/LICENSE.txt", "llvmlite/licenses/LICENSE"):
        expect((app / "licences" / name).is_file(), f"it carries licences/{name}")


def check_menu_entry(app: Path, account: Account) -> None:
    account.run(app / "add-to-menu")
    entry = account.home / ".local/share/applications/leapscope.desktop"
    subprocess.run(["desktop-file-validate", entry], check=True)
    expect(f'Exec="{app}/leapscope"' in entry.read_text("utf-8"), "its menu entry points at it")


def check_pictures(program: Path, account: Account) -> None:
    small = ("--target", "normal", "--seeds", "2", "--evaluations", "20000")
    account.run(program, "compare", *small, "--figure", "compare.png")
    expect((account.home / "compare.png").read_bytes().startswith(_PNG), "compare draws a figure")
    account.run(program, "render", ROOT / "resources/scenes/figure-3.leapscope", "--out", "3.png")
    expect((account.home / "3.png").read_bytes().startswith(_PNG), "render draws a scene")


def check_typesetting(program: Path, account: Account) -> None:
    """A formula is drawn as curves. Without its font it would be spelt out, with no complaint."""
    position = {"reached": 1010, "iteration": 1005, "event": 1, "stepping": True}
    scene = {"run": {"sampler": "mh"}, "position": position, "layout": {"preset": "teach"}}
    (account.home / "step.leapscope").write_text(json.dumps(scene), "utf-8")
    account.run(program, "render", "step.leapscope", "--panel", "step", "--out", "step.svg")
    picture = ElementTree.parse(account.home / "step.svg")
    words = "".join(each.text or "" for each in picture.iterfind(".//{*}text"))
    curves = [each for each in picture.iterfind(".//{*}path") if each.attrib["d"].count("C") > 20]
    is_set = curves and "=" not in words and "←" not in words
    expect(is_set, f"it typesets a step's {len(curves)} formulas")


def check_course(program: Path, account: Account) -> None:
    account.run(program, "render", "course", "--out", "site/index.html")
    pages = [f"{each.stem}.html" for each in (ROOT / "resources/lessons").glob("*.toml")]
    most = max((account.home / "site" / name).stat().st_size for name in pages) / 1e6
    expect(most < 10, f"it writes {len(pages)} lessons as pages, of at most {most:.1f} MB")


def main(scratch: Path) -> None:
    account = Account(scratch / "home")
    app = Path(shutil.move(ROOT / "dist" / "leapscope", scratch / "moved"))
    check_contents(app)
    with account.launch(app / "leapscope", scratch / "first") as first:
        first.check_sampling("robot")
        first.check_formula()
    compiled = first.kernels("saved")
    expect(compiled, f"the first launch compiles {len(compiled)} kernels")

    app = app.rename(scratch / "moved again")
    with account.launch(app / "leapscope", scratch / "second") as second:
        second.check_sampling("robot")
        second.check_formula()
    expect(not second.kernels("saved"), "the second launch compiles no built-in kernel")
    expect(second.kernels("loaded") == compiled, "it loads each one that the first compiled")

    account.check_poster(app / "leapscope")
    account.check_model_and_fit(app / "leapscope")
    account.check_netcdf_and_grading(app / "leapscope")
    account.check_pages(app / "leapscope")
    check_pictures(app / "leapscope", account)
    check_typesetting(app / "leapscope", account)
    check_course(app / "leapscope", account)
    check_menu_entry(app, account)


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        main(Path(name))
