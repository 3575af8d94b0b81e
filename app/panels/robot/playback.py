"""The rollout's own clock, with a pause button and a scrubber. It loops in real time."""

from PySide6.QtCore import QElapsedTimer, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSlider, QToolButton, QWidget

from app.panels.icons import transport_icon
from app.panels.robot.header import Headline
from app.panels.widgets import in_row
from app.theme import theme
from sim.targets.robots.constants import DT, STEPS

_FRAME_MS, _SPARING_FRAME_MS = 33, 80
_ROOM_FOR_SLIDER = 110  # pixels
_OPENING_STEP = 300  # part of the way round, so that a still picture has a path in it


class Playback(QWidget):
    ticked = Signal(float)  # seconds since the last frame; it ticks while paused too
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.button, self.clock = QToolButton(), Headline(width=48)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, STEPS - 1)
        self.slider.setPageStep(50)
        self.slider.setAccessibleName("Time in the rollout")
        in_row(self.button, self.slider, self.clock, on=self)

        self._owed, self._stopwatch, self._timer = 0.0, QElapsedTimer(), QTimer(self)
        self._timer.timeout.connect(self._tick)
        self.button.clicked.connect(self._toggle)
        self.slider.actionTriggered.connect(self._pause)  # only the user triggers actions
        self.slider.sliderPressed.connect(self._pause)
        self.slider.valueChanged.connect(self._show_time)
        self.slider.setValue(_OPENING_STEP)
        self.be_sparing(False)
        self.play(True)

    @property
    def step(self) -> int:
        return self.slider.value()

    def play(self, playing: bool) -> None:
        self.playing = playing
        self.button.setIcon(transport_icon("pause" if playing else "play"))
        self.button.setToolTip("Pause the rollout" if playing else "Play the rollout")
        self.button.setAccessibleName(self.button.toolTip())

    def be_sparing(self, sparing: bool) -> None:
        """Fewer frames, for when the processor is better spent on sampling."""
        interval = _SPARING_FRAME_MS if sparing else _FRAME_MS
        if interval != self._timer.interval():
            self._timer.setInterval(interval)

    def advance(self, seconds: float) -> None:
        self.ticked.emit(seconds)
        if self.playing:
            steps, self._owed = divmod(round(self._owed + seconds / DT, 6), 1)
            self.slider.setValue((self.step + int(steps)) % STEPS)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.slider.setVisible(self.width() >= theme.px(_ROOM_FOR_SLIDER))

    def showEvent(self, event: QShowEvent) -> None:
        self._stopwatch.start()
        if not self.window().testAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen):
            self._timer.start()  # but a rendered scene is the same picture every time

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _tick(self) -> None:
        self.advance(self._stopwatch.restart() / 1000)

    def _toggle(self) -> None:
        self.play(not self.playing)

    def _pause(self) -> None:
        self.play(False)

    def _show_time(self) -> None:
        self.clock.show_one_of([(f"{self.step * DT:.2f} s", "muted", False)])
        self.moved.emit()
