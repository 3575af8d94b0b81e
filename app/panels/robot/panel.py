"""The robot panel: the rollout at the chain's gains, or at those under the mouse."""

import tomllib
from importlib.resources import files
from time import perf_counter

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QTabBar, QWidget

from app.panels.base import Panel, plain_label
from app.panels.robot.curves import Curve
from app.panels.robot.header import Headline, Pins
from app.panels.robot.motion import Fan, Motion, posterior_fan, prior_fan
from app.panels.robot.playback import Playback
from app.panels.robot.scenes import Shot, radius_of, show_arm, show_close_up, show_fan
from app.panels.robot.stage import Stage
from app.panels.widgets import Part, in_column, in_row
from app.state.workspace import Point, Workspace
from app.theme import theme
from samplers.formatting import figure, point

_TEXTS = tomllib.loads(files("resources").joinpath("robot.toml").read_text("utf-8"))
_PAGES = {"Arm": 13, "Fans": 9, "Plots": 8}  # with each one's share of the height
# The heights from which the panel has a caption, every page at once, and the whole caption.
_CAPTIONED, _ROOMY, _WORDY = 150, 400, 500
_SPARE = 160  # a desk shows the plots too
_WIDE = 340  # the width from which it has a caption, and a close-up beside the arm
_HOLD, _GLIDE = 0.7, 0.25  # seconds: the least time on one draw, and the move to the next
_MILLION = 1e6
_Inputs = tuple[Point, str, tuple[Point, ...], Fan | None, Fan | None, bool]


class RobotPanel(Panel[_Inputs | None]):
    interval = 0.03

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.headline, self.pins, self.playback = Headline(), Pins(), Playback()
        self.arm, self.close_up = Stage("The arm"), Stage("Close-up of the tool point")
        self.prior, self.posterior = Stage("Prior rollouts"), Stage("Posterior rollouts")
        self.error, self.reward = Curve(), Curve()
        self.caption, self.tabs = plain_label(role="muted", wrap=True), QTabBar()
        self.shot: Shot | None = None
        self._goal: Motion | None = None  # what the shot is gliding to
        self._glide = 0.0  # seconds of it that are left
        self._followed: tuple[int, Point, float] = (-1, (0.0, 0.0), 0.0)  # run, gains, since
        self._fans: tuple[object, ...] = ()
        self._caption, self._was_playing = ["", ""], True
        self._lay_out()
        self.playback.ticked.connect(self._glide_on)
        self.playback.moved.connect(self._show_step)
        self.pins.unpinned.connect(self._unpin)
        self.tabs.currentChanged.connect(self._arrange)

    def inputs(self) -> _Inputs | None:
        workspace, run = self.workspace, self.workspace.run
        if run is None or (plant := run.target.plant) is None:
            return None
        # The fan is redrawn when the draws have grown by an eighth or so, not at every draw.
        kept = max(workspace.shown - run.warmup, 0)
        kept -= kept % 2 ** max(kept.bit_length() - 4, 0)
        prior = workspace.derived(
            "prior fan", 0, lambda *_: prior_fan(run, plant), scope=run.target
        )
        posterior = None
        if kept:
            posterior = workspace.derived(
                "posterior fan", kept, lambda *_: posterior_fan(run, plant, kept)
            )
        assert workspace.player
        self.playback.be_sparing(workspace.player.blurred)
        source = "Preview" if workspace.hover else f"Chain {workspace.player.cursor.chain + 1}"
        gains = workspace.hover or self._chain_gains()
        return gains, source, workspace.pinned, prior, posterior, workspace.playing

    def draw(self, inputs: _Inputs | None) -> str | None:
        self._body.setVisible(bool(inputs))
        if not inputs:
            self.shot = self._goal = None
            return _TEXTS["no_plant"]
        gains, source, pinned, prior, posterior, is_playing = inputs
        if is_playing != self._was_playing:  # its own button still works between these
            self._was_playing = is_playing
            self.playback.play(is_playing)
        workspace = self.workspace
        assert workspace.run
        target = workspace.run.target
        assert target.plant
        goal = self._goal = Motion(target.plant, np.array(gains))
        pins = tuple(Motion(target.plant, np.array(each)) for each in pinned)
        role = "accent" if workspace.hover else "path"
        glides = is_playing and self.playback.playing and not workspace.hover
        motion = self.shot.motion if glides and self.shot else goal
        motion, self._glide = (motion if motion.plant is goal.plant else goal), _GLIDE
        self.shot = Shot(
            motion, getattr(theme.colours, "bad" if goal.instability else role), pins, 0
        )

        who, values = (source, role, True), (point(gains), "ink", False)
        named = (f"(k_px, k_py) = {values[0]} {target.unit}", "ink", False)
        # Many a sound draw is unstable, so a playing chain does not flash a warning for each.
        is_flagged = bool(goal.instability and (workspace.hover or not is_playing))
        why = [(f"⚠ Unstable: {goal.instability}", "bad", True)] if is_flagged else []
        warning = [("⚠ Unstable", "bad", True)] if is_flagged else []
        self.headline.show_one_of(
            [who, named, *why], [who, named, *warning], [who, values, *warning], [values, *warning]
        )
        self.pins.show_pins(pinned)
        self._show_fans(goal, prior, posterior)
        errors = [fan.errors if fan else None for fan in (prior, posterior)]
        rewards = [fan.rewards / _MILLION if fan else None for fan in (prior, posterior)]
        name = f"error ({target.plant.length_unit})"
        self.error.set_backdrop(name, goal.error, [pin.error for pin in pins], *errors)
        pinned_rewards = [pin.reward / _MILLION for pin in pins]
        self.reward.set_backdrop("reward / 10⁶", goal.reward / _MILLION, pinned_rewards, *rewards)
        self._show_step()
        return None

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _lay_out(self) -> None:
        def row(*parts: Part) -> QWidget:
            in_row(*parts, on=(holder := QWidget()), spacing=4)
            return holder

        self._pages = [
            row((self.arm, 4), (self.close_up, 5)),
            row((self.prior, 1), (self.posterior, 1)),
            row((self.error, 1), (self.reward, 1)),
        ]
        self._body = QWidget()
        top = row((self.headline, 1), self.pins)
        column = self._column = in_column(top, on=self._body, spacing=3)
        for page, (name, share) in zip(self._pages, _PAGES.items(), strict=True):
            page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            column.addWidget(page, share)
            self.tabs.addTab(name)
        self.tabs.setUsesScrollButtons(False)
        column.addWidget(row((self.playback, 1), self.tabs))
        column.addWidget(self.caption)
        in_column(self._body, on=self, margins=(6, 0, 6, 4))

    def _arrange(self) -> None:
        roomy = self.height() >= theme.px(_ROOMY) + (0 if theme.is_large else _SPARE)
        is_wide = self.width() >= theme.px(_WIDE)
        self.tabs.setVisible(not roomy)
        for number, page in enumerate(self._pages):
            is_spared = theme.is_large and page is self._pages[-1]
            page.setVisible(not is_spared if roomy else number == self.tabs.currentIndex())
        self.close_up.setVisible(is_wide)
        fans, way = self._pages[1].layout(), QBoxLayout.Direction
        assert isinstance(fans, QBoxLayout)
        fans.setDirection(way.LeftToRight if is_wide else way.TopToBottom)
        self._column.setStretch(2, _PAGES["Fans"] * (1 if is_wide else 2))
        self.caption.setText(" ".join(self._caption[: 1 + (self.height() >= theme.px(_WORDY))]))
        self.caption.setVisible(is_wide and self.height() >= theme.px(_CAPTIONED))
        self.caption.setToolTip(" ".join(self._caption))
        self._show_step()

    def _chain_gains(self) -> Point:
        """While a run plays, each draw is held for long enough to be seen."""
        workspace, player = self.workspace, self.workspace.player
        assert player
        serial, gains, since = self._followed
        if serial != workspace.serial or not player.playing or perf_counter() > since + _HOLD:
            chain, done = player.cursor.chain, min(player.cursor.done, player.available)
            run = player.run
            x, y = (run.positions(chain, done - 1, done)[0] if done else run.starts[chain]).tolist()
            if (serial, gains) != (workspace.serial, (x, y)):
                self._followed = workspace.serial, (x, y), perf_counter()
        return self._followed[1]

    def _show_fans(self, motion: Motion, prior: Fan | None, posterior: Fan | None) -> None:
        plant, state = motion.plant, (self.workspace.serial, theme.key, prior, posterior)
        if state == self._fans:
            return
        self._fans = state
        # Both share one scale. It leans to the posterior's, since a wide prior flies far away.
        held = plant.reference if posterior is None else posterior.box
        if prior:
            room = 12 * radius_of(plant)
            near = prior.box.clip(plant.reference.min(0) - room, plant.reference.max(0) + room)
            held = np.vstack([held, near])
        show_fan(self.prior, "Prior", prior, plant, held)
        show_fan(self.posterior, "Posterior", posterior, plant, held)
        tight = posterior and posterior.typical_error < radius_of(plant) / 4
        assert self.workspace.run
        self._caption = _TEXTS["captions"]["tight" if tight else self.workspace.run.spec.target]
        self._arrange()

    def _glide_on(self, seconds: float) -> None:
        """Move the gains part of the way to their goal, so that the arm bends and does not jump."""
        shot, goal = self.shot, self._goal
        if shot and goal and shot.motion is not goal:
            motion = goal
            if seconds < self._glide:
                move = (goal.gains - shot.motion.gains) * seconds / self._glide
                motion = Motion(goal.plant, shot.motion.gains + move)
            self.shot, self._glide = shot._replace(motion=motion), self._glide - seconds
            if not self.playback.playing:
                self._show_step()

    def _show_step(self) -> None:
        if self.shot is None:
            return
        shot = self.shot = self.shot._replace(step=self.playback.step)
        motion, colours = shot.motion, theme.colours
        if not self._pages[0].isHidden():
            show_arm(self.arm, shot)
            show_close_up(self.close_up, shot)
        if not self._pages[2].isHidden():
            bands = [("╌ prior", colours.muted), ("■ posterior", theme.chain(0))]
            bands += [("(middle 50%)", colours.muted)] if self.error.width() > theme.px(290) else []
            self.error.show_step(motion.error, shot.step, shot.colour, bands)
            reward = motion.reward / _MILLION
            total = [(f"discounted: {figure(float(reward[shot.step]))}", colours.ink)]
            self.reward.show_step(reward, shot.step, shot.colour, total)

    def _unpin(self, index: int) -> None:
        pinned = self.workspace.pinned
        self.workspace.pinned = pinned[:index] + pinned[index + 1 :]
        self.refresh()
