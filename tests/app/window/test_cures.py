"""The forecast for Stan, the lines at fault, and a cure that is tried and applied."""

import shutil
import threading
from dataclasses import replace

import pytest
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from app.state import cures
from samplers.errors import Cancelled
from sim.findings.cures import experiment, trial
from sim.formats.stan_csv.writing import write_stan
from sim.models.examples import examples
from sim.models.source import Source
from sim.progress import Progress
from sim.run import Run
from tests.support.user import LEFT, NO_KEYS

SCHOOLS = examples()["Eight schools"]
NO_JACOBIAN = """\
parameters {
  real<lower=0> sigma;
}
model {
  log(sigma) ~ normal(0, 1);
}
"""
HEALTHY = NO_JACOBIAN.replace("log(sigma) ~ normal", "sigma ~ lognormal")


@pytest.fixture
def user(user, monkeypatch):
    monkeypatch.setattr(cures, "REST_SECONDS", 0.0)
    monkeypatch.setattr(cures, "PLAYING_SECONDS", 0.0)
    return user


def opened(user, path, text=None):
    """The Model panel, alone with the findings."""
    if text:
        path.write_text(text, "utf-8")
    user.window.opening.open([path])
    user.keep_only("model", "warnings")
    user.until(lambda: user.workspace.cures.inquiry)
    return user.window.docks["model"].panel


def finish(user):
    user.until(lambda: not (user.workspace.cures.inquiry.is_under_way or user.workspace.playing))
    user.wait()


def click_words(user, words):
    text = user.panel("warnings").text
    place = QTextCursor(text.document())
    place.setPosition(text.toPlainText().index(words) + 2)
    text.setTextCursor(place)
    QTest.mouseClick(text.viewport(), LEFT, NO_KEYS, text.cursorRect(place).center())
    user.wait()


def type_in(user, panel, keys, text):
    QTest.mouseClick(panel.code.viewport(), LEFT)
    user.press(*keys)
    QTest.keyClicks(panel.code, text)
    user.wait()


def schools_in(folder):
    shutil.copy(SCHOOLS.with_suffix(".json"), folder)
    shutil.copy(SCHOOLS, folder)
    return folder / SCHOOLS.name


def test_a_funnel_is_marked_shown_as_stan_would_run_it_cured_and_undone(user, tmp_path):
    path = schools_in(tmp_path)
    text, model, workspace = path.read_text("utf-8"), opened(user, path), user.workspace
    finish(user)
    assert model.forecast.text.text() == "Forecast for Stan: ⚠ A funnel in tau."
    (line,) = model.code.blamed_lines
    assert "theta ~ normal(mu, tau)" in text.split("\n")[line - 1]

    user.give_file(tmp_path / "sent", user.window.action("export report").trigger)
    user.until(lambda: user.window.tasks.newest is None and workspace.notice)
    ours, stans = (tmp_path / "sent.html").read_text("utf-8").split("as Stan would run it")
    assert ("theta_raw" in ours, "theta_raw ~ std_normal" in stans) == (False, True)

    user.click(model.forecast.run)
    user.wait()
    cure = workspace.cures.diagnosis.cure
    assert (workspace.spec.tuning.metric, workspace.forecast) == ("stan", None)
    assert workspace.report.divergences == cure.before.divergences
    assert not model.forecast.run.isVisible()

    user.click(model.forecast.cure)
    user.wait()
    panel = user.window.docks["cure"].panel
    assert "+   theta_raw ~ std_normal();" in panel.diff.toPlainText()
    assert "posterior is unchanged" in panel.promise.text()
    assert [tuple(cell.text() for cell in each) for each in panel.scores.columns] == cure.rows
    before, after = (side.found for side in workspace.cures.inquiry.runs)
    assert after.y.parameter == before.y.parameter.replace("theta", "theta_raw")
    assert before.spans[0] == after.spans[0]

    user.click(panel.apply)
    user.wait()
    assert (model.code.text, path.read_text("utf-8")) == (cure.model.text, text)
    assert not panel.apply.isVisible()
    user.press("Ctrl+Z")
    assert (model.code.text, user.window.editor.is_edited) == (text, False)
    user.click(panel.apply)
    user.wait()
    user.click(model.rerun)
    user.until(lambda: workspace.model.text == cure.model.text)
    user.until(lambda: not user.window.docks["cure"].isVisible())
    assert user.window.docks["warnings"].is_seen


def test_a_fault_with_no_symptom_is_told_apart_and_an_edit_withdraws_its_cure(user, tmp_path):
    model, status = opened(user, tmp_path / "a.stan", NO_JACOBIAN), user.window.status
    finish(user)
    ours, stans = user.panel("warnings").text.toPlainText().split("Forecast for Stan")
    assert ("Jacobian" in ours, "Jacobian" in stans) == (False, True)
    assert status.warnings.text().startswith("These draws:")
    assert (status.forecast.isVisible(), "Jacobian" in status.forecast.text()) == (True, True)

    click_words(user, "Try the cure")
    panel = user.window.docks["cure"].panel
    assert panel.promise.text().startswith("⚠ This changes the model")
    assert (panel.apply.isVisible(), model.code.blamed_lines) == (True, [5])
    type_in(user, model, ["Ctrl+Home", "Return"], "")
    assert (panel.apply.isVisible(), model.code.blamed_lines) == (False, [6])
    assert "edited since" in panel.remark.text()
    type_in(user, model, ["Ctrl+End", "Up", "Up", "End"], " // mine")
    assert model.code.blamed_lines == []
    title = user.window.docks["cure"].title
    user.click(next(it for it in title.findChildren(QToolButton) if it.text() == "×"))
    user.wait()
    assert user.window.docks["warnings"].is_seen


def test_a_healthy_model_has_no_cure_and_a_built_in_target_no_forecast(user, tmp_path):
    model = opened(user, tmp_path / "a.stan", HEALTHY.replace("(0, 1)", "(0, 0.1)"))
    finish(user)
    assert "✓" in model.forecast.text.text()
    assert not model.forecast.cure.isVisible()
    assert not user.window.status.forecast.isVisible()
    user.start(100, target="funnel")
    assert user.workspace.cures.inquiry is None
    assert "Stan" not in user.panel("warnings").text.toPlainText()


def test_stopping_keeps_what_is_known_and_an_edit_is_not_kept_waiting(user, tmp_path, monkeypatch):
    waiting, cancelled = threading.Event(), threading.Event()

    def endless_trial(search, *_):
        waiting.set()
        try:
            while True:
                search.progress.tell(0.5)
                threading.Event().wait(0.005)
        except Cancelled:
            cancelled.set()
            raise

    monkeypatch.setattr(experiment.Search, "trial", endless_trial)
    model = opened(user, tmp_path / "a.stan", NO_JACOBIAN)
    strip = model.forecast
    user.until(lambda: "Trying: add the Jacobian" in strip.text.text() and strip.bar.value() == 50)
    user.click(strip.stop)
    finish(user)
    assert "lacks its Jacobian. Experiments stopped." in strip.text.text()
    assert (model.code.blamed_lines, strip.cure.isVisible()) == ([5], False)

    waiting.clear()
    cancelled.clear()
    user.click(strip.resume)
    user.until(waiting.is_set)
    (tmp_path / "a.stan").write_text(HEALTHY, "utf-8")
    user.until(lambda: user.workspace.model.text == HEALTHY and cancelled.is_set())
    user.until(lambda: not model.code.blamed_lines)


@pytest.fixture
def path(user, tmp_path):
    """Of a model whose fit is open."""
    (path := tmp_path / "a.stan").write_text(NO_JACOBIAN, "utf-8")
    run = Run(trial.as_stan(Source.read(path), 1))
    run.advance(run.warmup + 1000)
    write_stan(tmp_path / "fit.csv", run, run.length, Progress())
    user.window.opening.open([*sorted(tmp_path.glob("fit*.csv")), path])
    user.until(lambda: user.workspace.cures.inquiry)
    user.keep_only("warnings", "model")
    finish(user)
    return path


def test_a_fits_cure_is_refused_if_the_model_has_since_been_saved_with_other_text(user, path):
    path.write_text(HEALTHY, "utf-8")
    click_words(user, "Try the cure")
    user.click(user.window.docks["cure"].panel.apply)
    user.wait()
    assert "has changed since the cure was tried" in user.notice
    assert user.window.editor.text == path.read_text("utf-8") == HEALTHY


def test_a_fit_is_explained_and_its_cure_is_applied_beside_it(user, path):
    workspace, fit = user.workspace, user.window.fits.current
    assert (workspace.forecast, workspace.diagnosis.cure.sick.draws) == (None, fit)

    click_words(user, "a.stan:5")
    model = user.window.docks["model"].panel
    assert (model.isVisible(), model.code.blamed_lines) == (True, [5])
    user.click(user.panel("warnings").experiments.cure)
    user.wait()
    user.click(user.window.docks["cure"].panel.apply)
    user.wait()
    assert ("// Jacobian" in model.code.text, user.window.fits.current) == (True, fit)
    user.press("Ctrl+Z")
    assert model.code.text == path.read_text("utf-8") == NO_JACOBIAN
    user.click(user.window.docks["cure"].panel.apply)
    user.wait()
    user.click(user.window.fit_bar.sample)
    user.until(lambda: workspace.can_sample)
    assert "// Jacobian" in workspace.model.text


def test_a_cure_that_is_not_ours_to_write_gives_its_lines_and_no_apply(user, tmp_path, monkeypatch):
    def as_python(*arguments):
        found = tried(*arguments)
        cure = replace(found.cure, model=found.cure.model.model_copy(update={"language": "python"}))
        return replace(found, cure=cure, findings=(replace(found[0], code="z = x < 1"),))

    tried = experiment.experiment
    monkeypatch.setattr(experiment, "experiment", as_python)
    model = opened(user, tmp_path / "a.stan", NO_JACOBIAN)
    finish(user)
    user.click(model.forecast.cure)
    user.wait()
    panel = user.window.docks["cure"].panel
    assert ("+ z = x < 1" in panel.diff.toPlainText(), panel.apply.isVisible()) == (True, False)
