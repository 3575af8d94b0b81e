"""The step-through panel: a scrubber across the transition, its narration, and the pseudocode."""

import bisect

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from app.panels.base import Panel, plain_label
from app.panels.narration import NarrationView
from app.panels.sliders import NumberSlider
from app.panels.widgets import in_row, tool_button
from app.state.cursor import place_name
from app.state.density.projection import Projection
from app.state.workspace import Workspace
from samplers.formatting import figure
from samplers.recording import Frame, WhatIf
from samplers.story import Size

_SPLIT = "Split each leapfrog step into half kick, drift and half kick (K)"
_WHAT_IF = "Drag the start or the arrow, or move the step size (I)"
_Inputs = tuple[Frame | None, bool, WhatIf | None, bool, Projection]


class StepPanel(Panel[_Inputs]):
    needs = "run"
    interval = 0.0  # in step with the other views of a transition

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view, self.scrubber = NarrationView(), QSlider(Qt.Orientation.Horizontal)
        self.place, self.narration = self.view.place, self.view.narration
        self.code = self.view.code
        self.scrubber.setToolTip("Scrub through this transition")
        self.scrubber.valueChanged.connect(self._on_scrub)
        self.split = tool_button("Split steps", _SPLIT, toggles=True)
        self.split.clicked.connect(lambda on: workspace.look(split_steps=on))
        self.what_if = tool_button("What if…", _WHAT_IF, workspace.toggle_what_if, toggles=True)
        self.step_size, self._step_label = NumberSlider(0.005, 5.0), plain_label()
        self.step_size.setToolTip("The preview's step size")
        self.step_size.valueChanged.connect(self._on_step_size)

        preview = self.what_if, self._step_label, (self.step_size, 1)
        self.carry((self.scrubber, 2), self.split, *preview, margins=(8, 0, 6, 0), spacing=3)
        self.step_size.hide()
        in_row(self.view, on=self, margins=(8, 2, 6, 3))

    def inputs(self) -> _Inputs:
        player, projection = self.workspace.player, self.workspace.projection
        assert player is not None
        return player.frame, player.split, player.what_if, player.replaying, projection

    def draw(self, inputs: _Inputs) -> str | None:
        frame, split, what_if, replaying, projection = inputs
        player = self.workspace.player
        if frame is None or player is None or player.transition is None:
            return "No transition has been made yet."
        run, transition, story = player.run, player.transition, player.run.story
        symbol = run.spec.tuning.symbols.get("step_size")
        when = place_name(transition.iteration, run.warmup, run.walkers)
        place = f"Chain {transition.chain + 1}, {when}"
        if what_if:
            place = "Preview: the chain is left alone"
        elif player is not self.workspace.sampling:
            place = f"New path {transition.iteration + 1}, not the fit's own"
        elif replaying and not projection.space:
            place += " (replay)"
        with np.errstate(all="ignore"):
            seen = story.seen_through(projection)
            told, givens = seen.narrate(frame, split), seen.givens(frame.recording)
        if frame.recording.straight:
            givens.append("all but positions are of the straightened space")
        place = " · ".join(filter(None, [projection.space.capitalize(), place]))
        self.view.tell(seen, told, ",  ".join([place, *givens]))

        stops = transition.stops(Size.EVENT, split)
        with QSignalBlocker(self.scrubber):
            self.scrubber.setRange(0, len(stops) - 1)
            self.scrubber.setValue(bisect.bisect_left(stops, frame[1:]))
        self.split.setVisible(story.splits)
        self.split.setChecked(split)
        self.what_if.setVisible(story.previews)
        self.what_if.setChecked(bool(what_if))
        self.step_size.setVisible(bool(what_if))
        self._step_label.setVisible(bool(what_if))
        if what_if:
            self.step_size.show_number(what_if.step_size)
            self._step_label.setText(f"{symbol} = {figure(what_if.step_size, 2)}")
        return None

    def _on_scrub(self, place: int) -> None:
        player = self.workspace.player
        if player and player.transition:
            stops = player.transition.stops(Size.EVENT, player.split)
            player.scrub(stops[min(place, len(stops) - 1)])

    def _on_step_size(self) -> None:
        player = self.workspace.player
        if player and player.what_if:
            player.set_what_if(player.what_if._replace(step_size=self.step_size.number))
