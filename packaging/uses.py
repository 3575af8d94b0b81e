"""What every way of installing Leapscope must be able to do."""

import json
import re
import shutil
from functools import partial

from keyboard import Window, opened
from outside import ROOT, Account, Row, expect, read_rows

_DRAWS = 2000
_GAMMA = "2*log(x) - x - y^2/2"
_SCHOOLS_MU = 4.40  # its exact posterior mean
_RESTLESS = "import numpy\ndef step(x, target, rng):\n    return x + rng.normal(size=2)\n"
# As printed on the poster, for k_px and k_py: acceptance, IACT and ESS.
_POSTER = {
    "hmc": [(0.973, 4.9, 61.9), (0.973, 8.2, 36.6)],
    "mh": [(0.907, 39.1, 7.7), (0.907, 75.5, 4.0)],
}


def check_uses(account: Account) -> None:
    check_poster(account)
    check_cure(account)
    check_grading(account)
    check_lesson_page(account)
    with opened(account) as window:
        check_sampling(window, "robot")
        check_stepping(window)
        check_formula(window)
        check_cure_in(window)


def check_poster(account: Account) -> None:
    account.run("poster", "--csv", "poster.csv")
    rows = read_rows(account.home / "poster.csv")
    digits = {"acceptance": 3, "iact": 1, "ess": 1}
    for sampler, printed in _POSTER.items():
        own = (row for row in rows if row["sampler"] == sampler)
        found = [tuple(round(float(row[key]), digits[key]) for key in digits) for row in own]
        expect(found == printed, f"poster gives the printed figures for {sampler}: {found}")


def check_cure(account: Account) -> None:
    """It leaves a fit of the cured program, as fit_1.csv and so on."""
    home = account.home
    for suffix in ("stan", "json"):
        shutil.copy(ROOT / f"resources/models/eight_schools.{suffix}", home / f"école.{suffix}")
    account.run("diagnose", "--model", "école.stan", "--cured", "well.stan", "--report", "r.html")
    expect(_shows_a_cure((home / "r.html").read_text("utf-8")), "diagnose reports a cure")
    well = ("--model", "well.stan", "--data", "école.json", "--metric", "stan")
    account.run("sample", *well, "--stan-csv", "fit.csv", "--csv", "well.csv")
    rows = read_rows(home / "well.csv")
    is_mixed = all(float(row["r_hat"]) < 1.01 for row in rows)
    expect(is_mixed and has_the_schools_mean(rows), "the cured program mixes, to the right mean")


def has_the_schools_mean(rows: list[Row]) -> bool:
    (mu,) = (row for row in rows if row["parameter"] == "mu")
    return abs(float(mu["mean"]) - _SCHOOLS_MU) < 5 * float(mu["mcse"])


def check_grading(account: Account) -> None:
    (account.home / "mine.py").write_text(_RESTLESS, "utf-8")
    account.run("grade", "mine.py", "--csv", "grades.csv", "--feedback", "feedback")
    (row,) = read_rows(account.home / "grades.csv")
    expect(row["verdict"] == "biased", f"it grades a sampler in a child: {row['evidence']}")
    (page,) = account.home.glob("feedback/*.html")
    expect("<img" in page.read_text("utf-8"), "and gives the student a page, with a picture")


def check_lesson_page(account: Account) -> None:
    """It needs templates, a font, and Pillow's WebP."""
    lesson = account.typed(ROOT / "resources/lessons/05-repeats.toml")
    account.run("render", lesson, "--out", "5.html")
    page = (account.home / "5.html").read_bytes()
    parts = (b"data:image/webp", b"data:font/woff", b"<math")
    expect(all(part in page for part in parts), "it writes a lesson as a page")


def check_sampling(window: Window, target: str) -> list[Row]:
    """Speed the playing run up, and export until the table shows enough of it."""

    def enough() -> list[Row]:
        window.press(*["equal"] * 20)
        rows = [row for row in window.metrics() if row["target"] == target and row["true_mean"]]
        return [row for row in rows if int(row["draws"]) >= _DRAWS]

    rows = window.until(enough, f"{_DRAWS} draws from {target}")
    errors = [(float(r["mean"]) - float(r["true_mean"])) / float(r["mcse"]) for r in rows]
    is_right = len(rows) == 2 and max(map(abs, errors)) < 5
    expect(is_right, f"the window samples {target}, and exports means within 5 MCSE of truth")
    return rows


def check_stepping(window: Window) -> None:
    """A scene says where the window stands."""

    def stands_at(event: int) -> bool:
        scene = window.saved(["ctrl+s"], "Save", ".leapscope").read_text("utf-8")
        return json.loads(scene)["position"].get("event") == event

    window.press("space")
    for key, event in (("Home", 0), ("Right", 1), ("Right", 2), ("Left", 1)):
        window.press(key)
        is_there = window.until(partial(stands_at, event), f"event {event}")
        expect(is_there, f"{key} steps to event {event} of the transition")


def check_formula(window: Window) -> None:
    """Open a scene whose target is a gamma of shape 3, which has mean 3."""
    scene, run = window.folder / "gamma.leapscope", {"target": "formula", "formula": _GAMMA}
    scene.write_text(json.dumps({"run": run, "position": {"reached": 1000 + _DRAWS}}), "utf-8")
    window.open(scene)
    x, _ = check_sampling(window, "formula")
    expect(abs(float(x["true_mean"]) - 3) < 1e-3, "it compiles and integrates the formula")


def check_cure_in(window: Window) -> None:
    """The window looks for a cure unasked, and its report holds what it has found so far."""
    for suffix in ("stan", "json"):
        shutil.copy(ROOT / f"resources/models/eight_schools.{suffix}", window.folder)
    window.open(window.folder / "eight_schools.stan")
    window.until(lambda: any(row["parameter"] == "tau" for row in window.metrics()), "its draws")

    def has_a_cure() -> bool:
        return _shows_a_cure(window.saved(["alt+f", "p"], "Export", ".html").read_text("utf-8"))

    expect(window.until(has_a_cure, "a cure"), "the window cures a Stan model, and reports it")


def _shows_a_cure(report: str) -> bool:
    return bool(re.search(r"<ins>[^<]*theta_raw", report))
