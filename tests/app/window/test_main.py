import csv

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from app.scenes.layouts import PANELS
from app.state.player import FLAT_OUT
from app.theme import DARK, theme
from samplers.registry import SAMPLERS
from sim import spec as limits
from sim.run import sample
from sim.targets.registry import TARGETS


def run_flat_out(user, draws):
    user.key(user.window.toolbar.speed, "End")
    assert user.workspace.pace == FLAT_OUT
    user.player.stop_at = user.player.run.warmup + draws * user.player.run.walkers
    user.press("Space")
    user.until(lambda: not user.workspace.playing)
    user.wait()


def test_each_sampler_runs_in_the_window_and_the_table_exports(user, tmp_path):
    user.keep_only("density")
    for sampler in SAMPLERS:
        user.choose(user.window.toolbar.sampler, sampler)
        user.wait()
        run_flat_out(user, 2000)
    names = ["starter.py" if name == "function" else name for name in SAMPLERS]
    assert [row["sampler"] for row in user.panel("metrics").table.rows[::2]] == names[::-1]

    user.give_file(tmp_path / "table.csv", lambda: user.click(user.window.toolbar.export))
    user.wait()
    rows = list(csv.DictReader((tmp_path / "table.csv").read_text("utf-8").splitlines()))
    assert [(row["run"], row["sampler"]) for row in rows[::2]] == [
        (str(number), sampler) for number, sampler in enumerate(names, start=1)
    ]
    for row in rows:
        assert row["draws"] == "2000"
        assert abs(float(row["mean"]) - float(row["true_mean"])) < 4.5 * float(row["mcse"])


def test_the_window_gives_the_draws_of_the_command_line(user):
    run_flat_out(user, 700)
    run = user.player.run
    np.testing.assert_array_equal(run.values(0, 0, 1700), sample(run.spec, 700).values(0, 0, 1700))


def test_it_says_that_it_is_compiling_until_the_run_is_built(open_window):
    user = open_window()
    user.window.status.refresh()
    assert "Compiling" in user.window.status.text.text()
    user.wait()
    assert "4 × 0 draws" in user.window.status.text.text()


def test_every_panel_draws_or_takes_no_room_with_every_sampler(user):
    user.keep_only(" ".join(PANELS))
    for sampler in SAMPLERS:
        user.start(60, target="mixture", sampler=sampler, chains=2)
        tuning, idle = (
            user.workspace.spec.tuning,
            {"robot", "model", "pairs", "evidence", "intervals", "cure"},
        )
        idle |= set() if "energy" in tuning.statistics else {"energy"}
        idle |= set() if tuning.adapts and "step_size" in tuning.statistics else {"warmup"}
        idle |= {"autocorrelation", "ess", "rank"} if user.player.run.is_weighted else set()
        assert {name for name, dock in user.window.docks.items() if dock.isHidden()} == idle
        for name in sorted(PANELS.keys() - idle):
            assert not user.panel(name).empty_message, (sampler, name)


def test_an_ensembles_plots_wait_for_sweeps_and_do_not_call_it_stuck(user):
    user.start(2, target="normal", sampler="ensemble")
    assert "kept sweeps" in user.panel("autocorrelation").empty_message


def test_the_truth_panel_has_no_plot_for_a_parameter_with_no_sd(user):
    user.start(300, target="formula", formula="-x^2/2 - log(1 + y^2)", sampler="mh")
    panel = user.panel("truth")
    panel.refresh()
    assert [plot.accessibleName() for plot in panel.plots if plot.isVisible()] == [
        "mean of x against kept draws, all chains"
    ]


def test_every_target_can_be_chosen(user):
    user.keep_only("density", "step")
    for target in reversed(TARGETS):
        user.choose(user.window.toolbar.target, target)
        user.wait()
        user.press("Ctrl+Right")
        assert (user.player.run.spec.target, user.notice) == (target, "")
        assert not user.window.grab().isNull()


def test_a_bad_setting_is_named_and_the_run_is_kept(user):
    run = user.player.run
    for name, text, complaint in (
        ("step_size", "0", "step_size: should be greater than 0"),
        ("step_size", "nan", "step_size: should be a finite number"),
        ("step_size", "1,500", "could mean 1.5 or 1500"),
        ("chains", "-1", "chains: should be greater than or equal to 1"),
        ("start", "1, 2, 3", "start: the target needs 2 numbers"),
        ("start", "-1e200, 0", "start: the density is zero there"),
    ):
        user.set(name, text)
        assert complaint in user.notice
        assert (user.player.run, user.workspace.spec) == (run, run.spec)
        user.press("Esc")
        assert not user.notice


def test_a_refused_formula_stays_to_be_corrected(user):
    user.start(5, target="formula")
    run = user.player.run
    user.set("formula", "-x^2 - <b>z</b>")
    assert user.notice
    assert user.player.run is run
    assert user.panel("settings").fields["formula"].editor.text() == "-x^2 - <b>z</b>"
    user.set("formula", "−x^2 − 2y^2")
    assert (user.notice, user.player.run.spec.formula) == ("", "−x^2 − 2y^2")


def test_a_slider_and_the_seed_each_start_a_new_run(user):
    user.key(user.panel("settings").fields["max_depth"].slider, "Down")
    user.type_into(user.window.toolbar.seed, " 7 ")
    user.wait()
    assert (user.player.run.spec.max_depth, user.player.run.spec.seed) == (9, 7)


def test_reset_starts_again_and_keeps_the_old_rows(user):
    user.start(50)
    user.press("R")
    rows = user.panel("metrics").table.rows
    assert [(row["run"], row["draws"]) for row in rows[::2]] == [(2, 0), (1, 50)]


def test_a_hopeless_run_stops_and_says_why(user):
    user.start(target="normal", dim=200, sampler="rejection", chains=1)
    assert "proposals in a row were rejected" in user.notice


def test_a_full_run_pauses_and_says_so(user, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DRAWS", 12_000)
    user.start()
    user.workspace.set_pace(FLAT_OUT)
    user.press("Space")
    user.until(lambda: not user.workspace.playing)
    assert user.workspace.shown == 3000
    assert "limit of 3,000" in user.notice


@pytest.mark.parametrize(
    ("steps", "verdict"), [(5, "further from the truth"), (20, "truth is 0.0 and 1.0")]
)
def test_a_broken_sampler_is_exposed_by_the_truth_panel(user, steps, verdict):
    """Euler's short paths bias the chain. Its long ones drive it outward until it stalls."""
    user.start(target="normal", sampler="hmc", steps=steps)
    user.click(user.panel("settings").fields["euler"].editor)
    user.wait()
    run_flat_out(user, 20_000)
    assert user.panel("truth").verdict.text().startswith("⚠")
    assert verdict in user.panel("truth").verdict.text()
    assert "Euler" in user.panel("warnings").text.toPlainText()
    assert user.panel("metrics").table.rows[0]["broken"] == "euler"


def test_the_layout_and_theme_are_remembered_until_reset(open_window):
    first = open_window()
    first.press("Ctrl+2")
    first.window.action("theme dark").trigger()
    first.window.close()
    second = open_window()
    assert second.window.appearance.theme_name == "dark"
    assert not second.window.docks["robot"].isVisible()
    second.press("Ctrl+0")
    assert second.window.docks["robot"].is_seen
    second.window.action("theme system").trigger()


def test_projector_mode_fills_the_screen_with_large_type(user):
    label = user.panel("step").narration
    small = label.fontMetrics().height()
    user.press("F11")
    assert user.window.isFullScreen()
    assert label.fontMetrics().height() > 1.25 * small
    user.press("Esc")
    assert (user.window.isFullScreen(), label.fontMetrics().height()) == (False, small)


def test_space_works_a_control_that_was_reached_by_keyboard(user):
    user.panel("settings").fields["adapt"].editor.setFocus(Qt.FocusReason.TabFocusReason)
    user.press("Space")
    assert (user.workspace.playing, user.player.run.spec.adapt) == (False, False)
    user.press("Esc", "Space")
    assert user.workspace.playing


def test_a_chain_that_never_moves_is_shown_and_explained(user):
    user.start(100, sampler="hmc", step_size=5, chains=1)
    assert user.panel("truth").verdict.text()
    assert "never moved" in user.panel("warnings").text.toPlainText()
    assert not any(user.window.docks[name].panel.grab().isNull() for name in PANELS)


def test_every_metric_has_a_tooltip_of_one_sentence(user):
    table, role = user.panel("metrics").table, Qt.ItemDataRole.ToolTipRole
    tips = [
        table.headerData(n, Qt.Orientation.Horizontal, role) for n in range(table.columnCount())
    ]
    assert len(set(tips)) == len(tips) > 20
    assert all(tip.endswith(".") and ". " not in tip for tip in tips)


def test_the_density_shows_the_prior_the_likelihood_or_the_posterior(user):
    """The prior peaks at zero. The likelihood pulls it toward stiffer gains."""
    density, peaks = user.panel("density"), []
    for layer in ("Prior", "Posterior", "Likelihood"):
        user.choose(density.bar.layer, layer)
        user.wait()
        landscape = density.inputs().layers.heights
        (low, high), top = landscape.limits[0], landscape.shades == landscape.shades.max()
        peaks.append(low + (high - low) * (np.nonzero(top)[1].mean() + 0.5) / top.shape[1])
    assert peaks[0] == pytest.approx(0, abs=0.05)
    assert peaks[0] + 0.1 < peaks[1] < peaks[2] - 0.1


def test_the_theme_follows_the_system_until_one_is_chosen(user, monkeypatch):
    hints, scheme = QGuiApplication.styleHints(), Qt.ColorScheme.Dark
    monkeypatch.setattr(hints, "colorScheme", lambda: scheme)
    hints.colorSchemeChanged.emit(scheme)
    assert theme.colours is DARK
    user.window.action("theme light").trigger()
    hints.colorSchemeChanged.emit(scheme)
    assert theme.colours is not DARK
