import csv

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

import leapscope
from sim.formats.draws_csv.writing import write_draws
from sim.progress import Progress
from tests.support.fits import SCHOOLS, schools_run, stan_files
from tests.support.user import LEFT, NO_KEYS

OF_RUNS = ("settings", "step", "tree", "robot")


@pytest.fixture
def files(tmp_path):
    return stan_files(schools_run(), tmp_path)


def open_files(user, *paths):
    """One file through the dialog, and several by a drop."""
    if len(paths) == 1:
        user.give_file(paths[0], lambda: user.press("Ctrl+O"))
    else:
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(QPointF(500, 300), Qt.DropAction.CopyAction, data, LEFT, NO_KEYS)
            QApplication.sendEvent(user.window, event)
    user.wait()


def open_docks(user):
    return {name for name, dock in user.window.docks.items() if dock.isVisible()}


def test_a_fit_opens_with_only_what_applies_exports_and_gives_the_window_back(
    user, files, tmp_path
):
    window, before = user.window, open_docks(user)
    open_files(user, *tmp_path.glob("fit_*"))
    assert not open_docks(user) & {*OF_RUNS, "truth"}
    assert not window.toolbar.isVisible()
    assert window.docks["evidence"].is_seen
    assert user.workspace.diagnosis[0].title in window.status.warnings.text()
    for name in open_docks(user):
        assert not user.panel(name).empty_message, name

    user.give_file(tmp_path / "metrics.csv", lambda: user.click(window.fit_bar.export))
    user.wait()
    with (tmp_path / "metrics.csv").open(encoding="utf-8") as file:
        means = {row["parameter"]: float(row["mean"]) for row in csv.DictReader(file)}
    assert means["tau"] == pytest.approx(schools_run()["tau"].mean())
    user.press("Ctrl+S")
    assert "cannot hold a fit" in user.notice
    user.press("N")
    assert "Add the fit's model" in user.notice

    user.click(window.fit_bar.leave)
    user.wait()
    assert open_docks(user) == before
    assert window.toolbar.isVisible()


def test_with_its_model_a_divergence_launches_new_paths_to_step_through(user, files):
    open_files(user, *files)
    open_files(user, SCHOOLS)
    window, fit = user.window, user.window.fits.current
    user.press("N")
    chain, iteration = first = window.fits.paths.place
    assert iteration in fit.divergences(chain)
    about = window.fit_bar.about
    assert "not the original" in about.text()
    assert about.heightForWidth(about.width()) <= about.height()
    assert window.docks["step"].is_seen
    assert "New path" in user.panel("step").place.text()
    start = user.workspace.target.reported(user.workspace.frame.recording.path.position[0])
    np.testing.assert_allclose(start, fit.positions(chain, iteration, iteration + 1)[0])

    user.press("Home")
    told = user.panel("step").narration.text()
    user.press("Right")
    assert user.panel("step").narration.text() != told
    recording = user.workspace.frame.recording
    user.click(window.fit_bar.another)
    user.wait()
    assert user.workspace.frame.recording is not recording
    user.press("N")
    assert window.fits.paths.place != first
    user.press("P")
    assert window.fits.paths.place == first

    user.press("Esc")
    assert user.workspace.draws is fit
    assert not open_docks(user) & set(OF_RUNS)
    panel = user.panel("evidence")
    user.click_at(panel.picture.plot, panel.found.divergent[0])
    chain, iteration = window.fits.paths.place
    assert iteration in fit.divergences(chain)


@pytest.mark.parametrize("has_paths", [False, True])
def test_no_key_raises_on_a_fit_or_loses_it(user, files, has_paths):
    open_files(user, SCHOOLS, *files)
    fit = user.window.fits.current
    user.press(*["N"] * has_paths)
    assert bool(user.window.fits.paths) == has_paths
    assert fit
    for action in user.window.findChildren(QAction):
        key = action.shortcut().toString()
        if key and key not in ("N", "P") and (key[:5] != "Ctrl+" or key[5:] in ("Left", "Right")):
            user.press(*[key] * (not key.startswith("F1")) * (1 + (key == "Space")))
    assert user.window.fits.current is fit


def test_a_built_in_target_judges_a_fit_that_has_its_parameters(user, tmp_path):
    run = leapscope.sample("normal", draws=500, dim=3)
    write_draws(tmp_path / "draws.csv", run, run.length, Progress())
    open_files(user, tmp_path / "draws.csv")
    judge = user.window.fit_bar.judge
    user.choose(judge, "robot")
    user.wait()
    assert "does not match" in user.notice
    user.choose(judge, "normal")
    user.wait()
    assert user.window.docks["truth"].is_seen
    assert "agree with the truth" in user.panel("truth").verdict.text()


def test_files_that_are_being_written_are_followed(user, files):
    whole = [path.read_bytes() for path in files]
    for path, text in zip(files, whole, strict=True):
        path.write_bytes(text[: len(text) // 2])
    open_files(user, *files)
    assert user.workspace.shown < 400
    assert "following" in user.window.status.text.text()
    for path, text in zip(files, whole, strict=True):
        with path.open("ab") as file:
            file.write(text[len(text) // 2 :])
    user.until(lambda: user.workspace.report and user.workspace.report.draws == 400)
    user.wait()
    assert user.window.status.text.text() == "4 × 400 draws"


def test_a_file_that_is_no_fit_is_named_and_the_run_is_kept(user, tmp_path):
    (tmp_path / "list.csv").write_text("eggs\nmilk\n", "utf-8")
    run = user.workspace.run
    open_files(user, tmp_path / "list.csv")
    assert "list.csv" in user.notice
    assert user.workspace.run is run


def test_a_model_chosen_for_a_fit_that_has_since_closed_gets_a_notice(user):
    user.give_file(SCHOOLS, user.window.fit_bar.add_model.click)
    assert "has been closed" in user.notice


def test_a_model_whose_density_is_not_the_fits_is_not_used(user, files, tmp_path):
    other = tmp_path / "other.stan"
    other.write_text(SCHOOLS.read_text("utf-8").replace("normal(0, 5)", "normal(9, 1)"), "utf-8")
    open_files(user, *files, other, SCHOOLS.with_suffix(".json"))
    assert "other.stan is not used" in user.notice
    assert (user.workspace.model, user.workspace.can_launch) == (None, False)
