"""The strip under the toolbar that says what is on screen, and offers three ways on."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QSizePolicy

from app.panels.typeset.paragraph import Paragraph
from app.panels.widgets import FixedBar, in_row, tool_button
from app.state.cursor import Cursor
from app.state.guide import ENOUGH_DRAWS, Prompt, prompt
from app.state.player import Player
from app.window.docked import DockedWindow
from sim.spec import RunSpec

_HEIGHT = 54  # two lines, so that the panels keep still as the sentence changes


class Guide(FixedBar):
    def __init__(self, window: DockedWindow) -> None:
        super().__init__("Guide", "guide")
        self._window, self._workspace = window, window.workspace
        self._shown: Prompt | None = None
        self._ways: dict[str, tuple[str, Callable[[], object]]] = {
            "step": ("Step through a draw", self._step_through),
            "path": ("Step through this path", self._step_through),
            "lesson": ("Take a lesson", self._offer_lessons),
            "open": ("Open your model or fit…", window.action("open").trigger),
            "next": ("Next step  →", window.action("forward event").trigger),
            "fail": ("See it fail", self._fail),
            "divergence": ("Replay a divergence", self._replay_divergence),
            "why": ("Why, and what to do", partial(window.show_panel, "warnings")),
            "resume": ("Play on", self._resume),
            "more": (f"Add {ENOUGH_DRAWS:,} draws", self._add_draws),
        }
        frame, self.sentence = QFrame(), Paragraph(role="guide")
        frame.setProperty("role", "guide")
        frame.setFixedHeight(_HEIGHT)
        frame.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.sentence.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        close = tool_button("×", "Close the guide; View > Guide reopens it", role="title")
        close.clicked.connect(window.action("guide").trigger)
        self.buttons = [QPushButton() for _ in range(3)]
        row = in_row((self.sentence, 1), *self.buttons, on=frame, margins=(16, 0, 8, 0), spacing=8)
        for number, button in enumerate(self.buttons):
            button.setProperty("primary", number == 0)
            button.clicked.connect(partial(self._follow, number))
        row.addWidget(close, 0, Qt.AlignmentFlag.AlignTop)
        self.addWidget(frame)

    def refresh(self) -> None:
        """A lesson, a model, a fit and a fault each have words of their own."""
        window, workspace = self._window, self._workspace
        has_stopped = workspace.posterior and workspace.posterior.stopped
        is_busy = window.tutor.lesson or workspace.spec.model or has_stopped
        is_wanted = window.action("guide").isChecked() and window.preset == "overview"
        self.setVisible(is_wanted and workspace.can_sample and not (is_busy or window.is_projected))
        if self.isHidden() or (now := prompt(workspace)) == self._shown:
            return
        self._shown = now
        self.sentence.setText(now.sentence)
        for button, way in zip(self.buttons, now.ways, strict=True):
            button.setText(self._ways[way][0])

    def _follow(self, number: int, _checked: bool = False) -> None:
        if self._shown:
            self._ways[self._shown.ways[number]][1]()

    def _step_through(self) -> None:
        if player := self._workspace.player:
            player.go(Cursor(*player.cursor[:2], 0))
            self._workspace.look(follow_path=True, limits=None)
            self._window.show_panel("step")

    def _offer_lessons(self) -> None:
        menu = self._window.action("go on").parent()
        assert isinstance(menu, QMenu)
        assert self._shown is not None
        button = self.buttons[self._shown.ways.index("lesson")]
        menu.popup(button.mapToGlobal(QPoint(0, button.height())))

    def _fail(self) -> None:
        def replay(_: Player) -> None:
            self._replay_divergence()

        self._workspace.look(limits=None)
        self._workspace.start(RunSpec.of(target="funnel"), replay, ENOUGH_DRAWS)

    def _replay_divergence(self) -> None:
        """Paths fail where the density is narrow, so one is too small to see from afar."""
        self._window.action("next divergence").trigger()
        self._workspace.look(follow_path=True, limits=None)

    def _resume(self) -> None:
        if player := self._workspace.player:
            player.go_to_newest()
            self._workspace.look(limits=None)
            self._workspace.play()
            self._window.show_panel("trace")

    def _add_draws(self) -> None:
        if player := self._workspace.player:
            run, playing = player.run, player.playing
            until = min(max(player.reached, run.warmup) + ENOUGH_DRAWS * run.walkers, run.limit)
            player.go(Cursor(player.cursor.chain, until - 1))
            player.play(playing)
