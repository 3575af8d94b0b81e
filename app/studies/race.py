"""The race's window: pickers above, a density view for each lane, and live standings below."""

from functools import partial
from itertools import pairwise
from time import monotonic
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QPushButton, QWidget

from app.panels.widgets import in_row
from app.state.workspace import Workspace
from app.studies.figures.race import RaceFigure
from app.studies.frame import Frame, as_control
from app.studies.picker import Picker
from app.theme import theme
from samplers.registry import SAMPLERS
from sim.progress import Progress
from sim.studies.catalogue import target_label
from sim.studies.settings import FEWEST_LANES, MOST_LANES

if TYPE_CHECKING:
    from sim.studies.race import Lap, Race

LAP_SECONDS = 0.07  # the least that a lap takes, so that it can be watched
_LINE_UP = (("mh", False), ("hmc", False), ("nuts", True), ("rejection", False), ("mh", True))
_STARTERS = 4


class RaceWindow(Frame):
    def __init__(self, name: str, workspace: Workspace, parent: QWidget | None) -> None:
        super().__init__(name, workspace, parent)
        self.race: Race | None = None
        self.pickers: list[Picker] = []
        self._running, self._hurried, self._due = False, False, 0.0
        self.sheet = self.picture = RaceFigure(name, workspace.jobs, self.job_name)
        self.pause_button, self.finish_button = QPushButton("&Pause"), QPushButton("Fini&sh")
        self.add_button = QPushButton("&Add")
        self.add_button.setToolTip("Add a contestant")
        self.pause_button.setCheckable(True)
        self._has_started = False
        extra = (self.pause_button, self.finish_button, self.add_button)
        for button in reversed(extra):
            self.bar.insertWidget(self.bar.indexOf(self.cancel_button) + 1, button)
        for first, second in pairwise((self.cancel_button, *extra)):
            self.setTabOrder(first, second)
        self._line_up = QWidget()
        self._picker_row = in_row(on=self._line_up, spacing=theme.px(14))
        self.body.addWidget(self._line_up)
        self.body.addWidget(self.sheet, 1)
        for entry in _LINE_UP[:_STARTERS]:
            self._add_picker(*entry)
        if workspace.spec.code:
            self._add_picker(workspace.spec.sampler, False)

        self.finish_button.clicked.connect(self._hurry)
        self.add_button.clicked.connect(self._on_add)
        self.target_box.currentIndexChanged.connect(self._on_change)
        for box in self.boxes.values():
            box.valueChanged.connect(self._on_change)
        self._on_change()

    def _on_change(self) -> None:
        """Before the first race, changes wait for Run."""
        self.add_button.setEnabled(len(self.pickers) < MOST_LANES)
        for picker in self.pickers:
            picker.remove.setEnabled(len(self.pickers) > FEWEST_LANES)
        if self._has_started:
            self.start()

    def start(self) -> None:
        self._has_started = True
        self.run_button.setText("&Restart")
        as_control(self._line_up)
        target, size = self.target, self.study_size()
        tunings, code = [picker.tuning for picker in self.pickers], self.workspace.spec.code
        for tuning in tunings:  # a student's lane runs the file that the main window has open
            if code and "code" in SAMPLERS[tuning["sampler"]].model_fields:
                tuning["code"] = code

        def line_up(progress: Progress) -> "Race":
            from sim.studies.race import Race

            return Race(target, tunings, size, progress)

        def begin(race: "Race") -> None:
            self.race, self.rows, self._running = race, [], True
            self.sheet.enter(race, target_label(target))
            self.tell("Each lane is one chain. Changing any setting restarts the race.")

        self._running = self._hurried = False
        self.pause_button.setChecked(False)
        self.submit(line_up, begin)
        self.set_working(True)
        self.tell("Lining up. The first use of a sampler or a target compiles it.")

    def stop(self) -> None:
        self.workspace.jobs.cancel(self.job_name)
        self._running = False
        self.set_working(False)
        self.tell("Cancelled. Press Restart to race again.")

    def set_working(self, working: bool) -> None:
        super().set_working(working)
        for button in (self.pause_button, self.finish_button):
            button.setEnabled(working)

    def refresh(self) -> None:
        moving = self._running and not self.pause_button.isChecked()
        race, is_due = self.race, monotonic() >= self._due or self._hurried
        if race and moving and is_due and not self.workspace.jobs.busy(self.job_name):
            self._due = monotonic() + LAP_SECONDS
            self.submit(race.finish if self._hurried else race.lap, self._on_lap)
        self.show_progress(len(race.laps) / len(race.budgets) if race else 0)
        self.sheet.refresh(moving)

    def redraw(self) -> None:
        self.sheet.draw()

    def _on_lap(self, lap: "Lap") -> None:
        assert self.race
        self.rows = self.race.rows(lap)
        self.sheet.laps = list(self.race.laps)
        self.sheet.draw()
        if self.race.finished:
            self._running = False
            self.set_working(False)
            self.tell(self.race.summary(lap))

    def _hurry(self) -> None:
        self._hurried = True
        self.tell("Finishing the race…")
        self.pause_button.setChecked(False)

    def _add_picker(self, sampler: str, adapt: bool) -> None:
        picker = Picker(sampler, adapt)
        picker.changed.connect(self._on_change)
        picker.refused.connect(self.refuse)
        picker.remove.clicked.connect(partial(self._on_remove, picker))
        self._picker_row.addWidget(picker, 1)
        last = self.pickers[-1].controls[-1] if self.pickers else self.add_button
        for first, second in pairwise((last, *picker.controls)):
            self.setTabOrder(first, second)
        self.pickers.append(picker)

    def _on_add(self) -> None:
        taken = {(each.tuning["sampler"], each.adapt.isChecked()) for each in self.pickers}
        self._add_picker(*next(entry for entry in _LINE_UP if entry not in taken))
        self._on_change()

    def _on_remove(self, picker: Picker, *_: object) -> None:
        self.pickers.remove(picker)
        picker.hide()
        picker.deleteLater()
        self._on_change()
