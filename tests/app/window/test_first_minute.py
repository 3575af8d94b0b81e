from PySide6.QtCore import QPoint
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication

from app.state.guide import ENOUGH_DRAWS
from app.window import projector
from sim.run import sample
from sim.spec import RunSpec


def seen(user):
    return {name for name, dock in user.window.docks.items() if dock.is_seen}


def ways(user):
    return {button.text(): button for button in user.window.guide.buttons}


def take(user, way):
    user.click(ways(user)[way])
    user.wait()


def test_three_clicks_lead_from_a_calm_opening_to_a_replayed_divergence(open_window):
    user = open_window(ENOUGH_DRAWS)
    user.wait()
    assert seen(user) == {"density", "tree", "robot", "trace"}
    assert user.workspace.report.draws == ENOUGH_DRAWS
    assert user.window.status.warnings.text() == "✓ no problems found"
    assert "robot arm" in user.window.guide.sentence.text()
    assert [*ways(user)] == ["Step through a draw", "Take a lesson", "Open your model or fit…"]
    take(user, "Take a lesson")
    assert QApplication.activePopupWidget().title() == "&Lessons"
    assert not user.window.action("close lesson").isVisible()
    QApplication.activePopupWidget().close()

    take(user, "Step through a draw")
    assert "step" in seen(user)
    assert (user.player.cursor.event, user.workspace.playing) == (0, False)
    take(user, "See it fail")
    chain, iteration = user.player.cursor[:2]
    assert iteration in user.player.run.divergences(chain)
    assert "diverged" in user.window.docks["step"].panel.narration.text()
    assert "Step through this path" in ways(user)
    take(user, "Why, and what to do")
    assert "funnel" in user.window.docks["warnings"].panel.text.toPlainText()


def test_the_opening_is_calm_by_no_luck_of_its_seed_and_other_targets_keep_their_defaults(
    open_window,
):
    user = open_window(ENOUGH_DRAWS)
    user.wait()
    runs = [sample(user.workspace.spec.changed(seed=seed), ENOUGH_DRAWS) for seed in range(12)]
    last = [max(max(run.divergences(chain), default=0) for chain in range(4)) for run in runs]
    assert sum(at >= runs[0].warmup for at in last) <= 1  # 0.03 are expected, and 5 by default
    user.choose(user.window.toolbar.target, "funnel")
    assert user.workspace.spec == RunSpec.of(target="funnel")


def test_a_new_run_can_be_hurried_on_to_its_divergences(user):
    user.choose(user.window.toolbar.target, "funnel")
    user.wait()
    take(user, "Add 1,000 draws")
    assert "Replay a divergence" in ways(user)


def test_a_panel_gives_up_its_room_and_takes_it_back_even_after_a_restart(open_window):
    user = open_window()
    user.wait()
    docks = user.window.docks
    tree, robot = docks["tree"].width(), docks["robot"].width()
    user.start(target="banana")
    assert docks["tree"].width() >= tree + robot
    user.start()
    assert abs(docks["robot"].width() - robot) <= 4
    user.start(target="banana")
    user.window.close()
    again = open_window()
    again.wait()
    assert "robot" in seen(again)


def test_the_settings_come_when_called_with_the_rare_ones_folded(user):
    user.press(",")
    panel = user.window.docks["settings"].panel
    assert panel.fields["step_size"].isVisible()
    assert not panel.fields["max_depth"].isVisible()
    user.start(max_depth=5)
    assert panel.fields["max_depth"].isVisible()
    user.click(panel.more)
    user.wait()
    assert panel.fields["euler"].isVisible()
    user.press(",")
    assert "settings" not in seen(user)


def test_on_a_projector_the_controls_come_when_called_and_the_layout_comes_back(user, monkeypatch):
    window, before = user.window, seen(user)
    user.press("F11")
    assert seen(user) == {"density", "tree", "step"}
    assert window.docks["density"].geometry().topLeft() == QPoint(0, 0)
    user.press("Right", "T")
    assert user.player.stepping
    assert window.toolbar.height() > 30
    user.press("T")
    assert window.toolbar.height() == 0
    QCursor.setPos(window.mapToGlobal(QPoint(300, 1)))
    user.until(lambda: window.toolbar.height() > 30)
    monkeypatch.setattr(projector, "_REST_SECONDS", 0.0)
    QCursor.setPos(window.mapToGlobal(QPoint(300, 300)))
    user.until(lambda: window.toolbar.height() == 0)
    user.press("F11")
    assert (seen(user), window.size().toTuple()) == (before, (1366, 768))


def test_every_column_of_the_metrics_is_reached_without_scrolling(user):
    user.start(20)
    panel, reached = user.panel("metrics"), []
    while not reached or reached[-1] != reached[0] or len(reached) == 1:
        columns = enumerate(panel.table.columns)
        reached.append({name for at, name in columns if not panel.view.isColumnHidden(at)})
        assert panel.view.horizontalScrollBar().maximum() == 0
        user.click(panel.more)
        user.wait()
    assert {"r_hat", "ess"} <= reached[0]
    assert set().union(*reached) == set(panel.table.columns)


def test_the_model_layout_goes_with_the_model(user):
    assert not user.window.action("layout model").isVisible()
    user.window.action("example coin").trigger()
    user.until(lambda: user.workspace.run.spec.model)
    assert "model" in seen(user)
    user.start(target="banana")
    assert seen(user) == {"density", "tree", "trace"}
