import re

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLabel

from app.lessons.playback import Stage
from app.scenes.files import built_in, read_lesson

MINE = """
title = "<b>Mine</b>"
[[pages]]
title = "<img src='x'>"
text = "MH, with small steps."
question = "How many are accepted?"
choices = ["Few", "Most"]
answer = 1
explanation = "This is wrong on purpose."
scene.run = { target = "normal", sampler = "mh" }
play = [{ draws = 100 }]
checks = [{ label = "Accepted", quantity = "acceptance", most = 0.1 }]
"""


def finish_page(user):
    user.until(lambda: user.window.tutor.stage is Stage.EXPLAINING)
    user.wait()


def test_a_learner_predicts_runs_and_is_told_why(user):
    panel = user.panel("lesson")
    user.click(panel.lessons[1])
    user.wait()
    assert (user.player.run.spec.sampler, user.workspace.playing) == ("rejection", False)
    assert not panel.explanation.isVisible()
    tree = user.window.docks["tree"].panel
    assert (tree.empty_message, tree.headline.text()) == (
        "Predict first, and then run the page.",
        "",
    )
    user.click(panel.choices[0])
    user.click(panel.go)
    user.until(lambda: panel.go.text() == "Skip ahead")
    assert user.workspace.playing
    assert not any(each.isVisible() for each in (panel.question, *panel.choices))
    assert panel.verdict.text() == "You predict: 44%"
    user.click(panel.go)
    finish_page(user)
    assert panel.verdict.text() == "✗ Not so. The answer: 69%"
    assert panel.readings[0].value.text() == f"{user.workspace.report.acceptance:.1%}"
    assert (panel.explanation.isVisible(), tree.empty_message) == (True, "")
    user.press("]", "3", "]", "]")
    finish_page(user)
    assert panel.verdict.text().startswith("✓ Yes")
    assert not user.window.docks["tree"].is_seen
    user.click(panel.leave)
    user.wait()
    assert user.window.docks["tree"].is_seen


def test_a_lecturers_own_lesson_stays_text_and_owns_up_when_it_is_wrong(user, tmp_path):
    (tmp_path / "mine.toml").write_text(MINE, "utf-8")
    user.give_file(tmp_path / "mine.toml", user.window.action("open").trigger)
    user.wait()
    user.press("]")
    finish_page(user)
    panel = user.panel("lesson")
    assert user.workspace.shown == user.player.run.warmup + 100
    assert panel.readings[0].value.text().endswith("⚠")
    assert "the text expects at most 10%" in panel.readings[0].label.text()
    assert {each.textFormat() for each in panel.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


def test_a_lesson_counts_an_ensembles_draws_in_sweeps(user, tmp_path):
    (tmp_path / "mine.toml").write_text(MINE.replace('"mh"', '"ensemble"'), "utf-8")
    user.window.opening.open([tmp_path / "mine.toml"])
    user.wait()
    click(user, "PgDown")
    assert user.workspace.report.sweeps == 100


def click(user, key):
    """Press a key of the clicker, and skip whatever then plays."""
    user.press(key)
    tutor = user.window.tutor
    if tutor.stage is Stage.RUNNING:
        user.press("PgDown")
    user.until(lambda: tutor.stage not in (Stage.RUNNING, Stage.MEASURING))
    user.wait()


@pytest.fixture
def lecturer(user, monkeypatch):
    """At a projector of 1280 by 720."""
    monkeypatch.setattr(user.window.appearance.projector, "screen_size", lambda: QSize(1280, 720))
    user.press("F11")
    user.window.showNormal()
    user.window.resize(1280, 720)
    yield user
    user.press("F11")


@pytest.mark.parametrize("name", ["nuts", "funnel"])
def test_a_clicker_alone_gives_a_whole_lesson_at_the_projector(lecturer, name):
    user, tutor = lecturer, lecturer.window.tutor
    tutor.open(next(path for path in built_in("lessons") if path.stem.endswith(f"-{name}")))
    user.wait()
    lesson, panel, explained, stepped = tutor.lesson, user.panel("lesson"), [], set()
    while len(explained) < len(lesson.pages):
        click(user, "PgDown")
        assert not panel.scroller.verticalScrollBar().maximum(), tutor.page.title
        if tutor.stage is Stage.STEPPING:
            stepped.add(user.player.cursor)
            assert user.window.docks["density"].panel.plot.axes.frame.height() > 600
            code = user.window.docks["step"].panel.code
            assert (user.window.docks["step"].is_seen, len(code.rows)) == (True, len(code.lines))
        if tutor.stage is Stage.EXPLAINING:
            explained.append(tutor.number)
            assert all(map(lambda c, value: c.holds(value), tutor.page.checks, tutor.values))
    assert explained == list(range(len(lesson.pages)))
    assert len(stepped) >= 3
    if name == "funnel":  # which ends on its cure
        density = user.panel("density")
        assert density.beside.isVisible()
        x, y = density.plot.axes.x, density.plot.axes.y  # one gives way, to keep angles true
        assert x == pytest.approx((-5, 5)) or y == pytest.approx((-10, 5))
        assert x[1] - x[0] < 20


def turn_to(user, name, number):
    user.window.tutor.open(next(it for it in built_in("lessons") if it.stem.endswith(f"-{name}")))
    user.window.tutor.turn_to(number)
    user.wait()
    return user.window.docks["density"].panel


@pytest.mark.thorough
def test_the_density_does_not_foretell_an_answer(user):
    density = turn_to(user, "balance", 1)
    assert density.plot.axes.x[1] < 10
    click(user, "PgDown")
    assert density.plot.axes.x[1] >= 20
    assert turn_to(user, "warmup", 0).plot.axes.x[1] > 10  # where the chains start
    layers = turn_to(user, "gibbs", 0).inputs().layers
    assert (layers.leftovers, any(layers.exact)) == (None, False)


@pytest.mark.thorough
def test_a_step_takes_the_room_of_the_traces_and_gives_it_back(lecturer):
    user, docks = lecturer, lecturer.window.docks
    density = turn_to(user, "resonance", 0)
    user.press("PgDown")
    user.until(lambda: density.width() > 800 and not docks["trace"].is_seen)
    click(user, "PgDown")
    assert (docks["trace"].is_seen, docks["autocorrelation"].is_seen) == (True, True)


@pytest.mark.thorough
def test_a_samplers_whole_source_stands_beside_a_large_density(lecturer):
    density, code = turn_to(lecturer, "sampler", 0), lecturer.window.docks["step"].panel.code
    assert min(density.plot.axes.frame.width(), density.plot.axes.frame.height()) > 500
    assert (len(code.rows), code.needs(code.pixels)[0] <= code.width()) == (len(code.lines), True)
    assert not re.search(r"\b[xy]\b", " ".join(text for _, text in code.lines))
    assert not lecturer.window.docks["lesson"].panel.scroller.verticalScrollBar().maximum()


@pytest.mark.thorough
def test_a_divergence_that_a_page_asks_to_replay_is_narrated(lecturer):
    user, step = lecturer, lecturer.window.docks["step"]
    turn_to(user, "schools", 0)
    click(user, "PgDown")
    assert not step.is_seen
    user.press("N")
    assert (step.is_seen, "blew up" in step.panel.narration.text()) == (True, True)
    user.until(lambda: not user.window.docks["lesson"].panel.scroller.verticalScrollBar().maximum())


def test_page_up_undoes_each_press_across_pages_and_after_finish(user, tmp_path):
    scene = 'scene.run = { target = "normal", sampler = "hmc", steps = 2, warmup = 0, seed = %d }'
    pages = [f'[[pages]]\ntitle = "Page {n}"\ntext = "Look."\n{scene % n}\n' for n in (1, 2)]
    pages[1] += 'play = [{ draws = 1, pace = "by event" }, { draws = 2, pace = "by draw" }]\n'
    (tmp_path / "talk.toml").write_text(MINE + "".join(pages), "utf-8")
    tutor, workspace = user.window.tutor, user.workspace
    user.give_file(tmp_path / "talk.toml", user.window.action("open").trigger)
    user.keep_only("lesson")
    user.press("2")

    def on_screen():
        said = tutor.lesson and (tutor.number, tutor.stage, tutor.choice, tutor.values)
        return said, workspace.run.spec, user.player.cursor, workspace.shown

    seen = []
    while tutor.lesson:
        seen.append(on_screen())
        user.press("PgDown")
        user.until(lambda: tutor.stage not in (Stage.RUNNING, Stage.MEASURING))
        user.wait()
    assert len(seen) > 8
    finished = user.player.cursor
    user.press("PgDown")  # outside a lesson, the keys step
    assert user.player.cursor > finished[:2]
    user.press("PgUp")
    assert (tutor.lesson, user.player.cursor) == (None, finished)
    for before in reversed(seen):
        user.press("PgUp")
        assert on_screen() == before


def test_page_up_undoes_a_skip_and_returns_to_the_lesson_before(user):
    tutor, (*_, first, _) = user.window.tutor, built_in("lessons")[:3]
    tutor.open(first)
    tutor.turn_to(last := len(tutor.lesson.pages) - 1)
    user.wait()
    click(user, "PgDown")
    values = tutor.values
    user.press("PgDown", "PgUp")
    assert (tutor.lesson, tutor.number, tutor.values) == (read_lesson(first), last, values)
    tutor.go_back()
    user.until(lambda: user.workspace.playing)
    assert (tutor.stage, user.player.cursor.done < 100) == (Stage.RUNNING, True)


def test_the_schools_lesson_ends_on_a_cure_that_a_clicker_alone_brings_up(lecturer):
    user, tutor, docks = lecturer, lecturer.window.tutor, lecturer.window.docks
    tutor.open(next(path for path in built_in("lessons") if path.stem.endswith("-schools")))
    tutor.turn_to(len(tutor.lesson.pages) - 1)
    user.wait()
    assert (docks["model"].is_seen, docks["model"].panel.code.blamed_lines) == (True, [])
    user.press("PgDown")  # once, since Page Up would undo a skip by playing on to the cure again
    finish_page(user)
    (line,) = user.workspace.diagnosis[0].lines
    assert line.text == f"{tutor.page.choices[tutor.page.answer - 1]};"
    panel = docks["cure"].panel
    assert (docks["cure"].is_seen, user.window.size()) == (True, QSize(1280, 720))
    assert "posterior is unchanged" in panel.promise.text()
    assert not panel.diff.verticalScrollBar().maximum()
    assert not docks["lesson"].panel.scroller.verticalScrollBar().maximum()
    while tutor.stage is not Stage.PREDICTING:  # undoing only the skip would play on to the cure
        user.press("PgUp")
    assert (docks["model"].is_seen, docks["model"].panel.code.blamed_lines) == (True, [])
