"""The lesson panel. A lesson's words are someone else's, so they are never taken for HTML."""

from PySide6.QtWidgets import QBoxLayout, QFrame, QPushButton, QSizePolicy, QWidget

from app.lessons.checks import Check
from app.lessons.course import course
from app.lessons.format import MOST_CHECKS, MOST_CHOICES, Lesson
from app.lessons.playback import Stage, Tutor
from app.panels.base import Panel, plain_label
from app.panels.typeset.paragraph import Paragraph
from app.panels.widgets import GAP, give_role, in_column, in_row, scrolling, tool_button
from app.state.workspace import Workspace
from app.theme import theme

_NARROWEST, _LINE = 190, 42
_Inputs = tuple[Lesson | None, int, Stage, int | None, tuple[float, ...], str, bool]


def _words(role: str = "narration", text: str = "") -> Paragraph:
    return Paragraph(text, role)


class Choice(QPushButton):
    """A numbered button whose words wrap."""

    def __init__(self, mark: str, text: str = "", role: str = "narration") -> None:
        super().__init__()
        self.mark, self.words = plain_label(mark, "muted"), _words(role, text)
        in_row(self.mark, (self.words, 1), on=self, margins=(8, 4, 6, 4))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setAccessibleName(text)


class Contents(QWidget):
    """The course. One part is open at a time, so that all of it fits."""

    def __init__(self, tutor: Tutor) -> None:
        super().__init__()
        self.lessons: list[Choice] = []
        self.parts: dict[Choice, list[Choice]] = {}
        column = in_column(_words("muted", "Predict, run, and see why."), on=self, spacing=4)
        for title, entries in course().items():
            part = Choice("", title, "heading")
            part.setFlat(True)
            part.setStyleSheet("QPushButton:!focus { border-color: transparent; }")
            part.clicked.connect(lambda _=False, part=part: self._unfold(part))
            self.parts[part] = [Choice(str(entry.number), entry.title) for entry in entries]
            column.addWidget(part)
            for lesson, entry in zip(self.parts[part], entries, strict=True):
                lesson.clicked.connect(lambda _=False, path=entry.path: tutor.open(path))
                column.addWidget(lesson)
            self.lessons += self.parts[part]
        self._unfold(next(iter(self.parts)))

    def _unfold(self, chosen: Choice) -> None:
        for part, lessons in self.parts.items():
            part.mark.setText("▾" if part is chosen else "▸")
            for lesson in lessons:
                lesson.setVisible(part is chosen)


class Reading(QWidget):
    """A measured value. If it is not what the text asserts, it says so."""

    def __init__(self) -> None:
        super().__init__()
        self.label, self.value = _words("muted"), plain_label(role="heading")
        in_row((self.label, 1), self.value, on=self)

    def show_value(self, check: Check, label: str, value: float) -> None:
        holds = check.holds(value)
        self.label.setText(label if holds else f"{label} (the text expects {check.expected})")
        self.value.setText(check.shown(value) if holds else f"{check.shown(value)} ⚠")
        self.setToolTip(f"Measured on this run. The text expects {check.expected}.")


class LessonPanel(Panel[_Inputs]):
    needs, shows_draws = "nothing", False

    def __init__(self, workspace: Workspace, tutor: Tutor) -> None:
        super().__init__(workspace)
        self.tutor = tutor
        self.contents, self._page = Contents(tutor), QWidget()
        self.lessons = self.contents.lessons
        self.place, self.title, self.question = map(_words, ("muted", "heading", "heading"))
        self.text, self.explanation = _words(), _words()
        self.choices = [Choice(str(number + 1)) for number in range(MOST_CHOICES)]
        for number, choice in enumerate(self.choices, start=1):
            choice.setCheckable(True)
            choice.clicked.connect(lambda _=False, number=number: self._choose(number))
        self._banner, self.verdict, self._measured = QFrame(), _words(), QWidget()
        in_column(self.verdict, on=self._banner, margins=(10, 4, 6, 4))
        self.readings = [Reading() for _ in range(MOST_CHECKS)]
        in_column(*self.readings, on=self._measured, spacing=1)
        asking = (self.title, self.text, self.question, *self.choices)
        answering = (self._banner, self._measured, self.explanation)
        in_column(self.place, *asking, *answering, on=self._page, spacing=6)

        sheet = QWidget()
        in_column(
            self.contents, self._page, on=sheet, margins=(10, 4, 10, 4), spacing=6
        ).addStretch(1)
        self.scroller = scrolling(sheet, self)
        self._foot = self._make_foot()
        self._frame = in_column((self.scroller, 1), self._foot, on=self, spacing=0)
        self._turned: object = None

    def _make_foot(self) -> QWidget:
        foot, tutor = QWidget(), self.tutor
        self.back = tool_button(
            "Back", "The page before ([)", lambda: tutor.turn_to(tutor.number - 1)
        )
        self.again = tool_button("Again", "This page afresh", lambda: tutor.turn_to(tutor.number))
        self.leave = tool_button("Close", "Close the lesson", lambda: tutor.close())
        self.go = QPushButton()
        self.go.setProperty("primary", True)
        self.go.setToolTip("Go on (Page Down, ] or Ctrl+Enter)")
        self.go.clicked.connect(lambda: tutor.go_on())
        buttons = self.back, self.again, self.leave, GAP, self.go
        in_row(*buttons, on=foot, margins=(6, 4, 10, 6), spacing=2)
        return foot

    def _choose(self, number: int) -> None:
        self.tutor.choose(number)
        self._mark_choice()

    def _mark_choice(self) -> None:
        for number, choice in enumerate(self.choices, start=1):
            choice.setChecked(number == self.tutor.choice)

    def inputs(self) -> _Inputs:
        tutor = self.tutor
        gives_way = theme.is_large and tutor.is_narrating and tutor.page.can_take_turns
        told = tutor.stage, tutor.choice, tutor.values, self._next_step(), gives_way
        return tutor.lesson, tutor.number, *told

    def draw(self, inputs: _Inputs) -> None:
        lesson, number, stage, _, values, next_step, gives_way = inputs
        self.setMinimumWidth(theme.px(_NARROWEST))
        self.contents.setVisible(lesson is None)
        self._page.setVisible(lesson is not None)
        self._foot.setVisible(lesson is not None)
        way = QBoxLayout.Direction  # one line, where the narration needs the height
        self._frame.setDirection(way.LeftToRight if gives_way else way.TopToBottom)
        self.scroller.setMinimumHeight(theme.px(_LINE) if gives_way else 0)
        if lesson is None:
            return
        page, is_over = self.tutor.page, stage is Stage.EXPLAINING and not gives_way
        is_explained = is_over and bool(page.explanation)
        said = lesson.marked
        self.place.setText(f"{said(lesson.title)} ({number + 1}\u00a0of\u00a0{len(lesson.pages)})")
        self.title.setText(said(page.title))
        self.text.setText(said(page.text))
        self.question.setText(said(page.question or ""))
        self.explanation.setText(said(page.explanation or ""))
        # The result takes the place of the set-up, so that neither needs scrolling. While the page
        # plays its answer is in sight, so the question is no longer asked.
        is_asking = stage is Stage.PREDICTING and not gives_way
        self.place.setVisible(not gives_way)
        self.title.setVisible(not (is_explained and page.question))
        self.text.setVisible(not (is_explained or gives_way))
        self.question.setVisible(bool(page.question) and (is_asking or is_over))
        is_predicted = bool(self.tutor.choice) and not (is_asking or gives_way)
        self._banner.setVisible(bool(page.choices) and (is_over or is_predicted))
        self._measured.setVisible(bool(values) and is_over)
        self.explanation.setVisible(is_explained)
        for place, choice in enumerate(self.choices):
            choice.setVisible(place < len(page.choices) and is_asking)
        for choice, words in zip(self.choices, page.choices, strict=False):
            choice.words.setText(said(words))
            choice.setAccessibleName(choice.words.text())
        self._mark_choice()
        for place, reading in enumerate(self.readings):
            reading.setVisible(place < len(values))
        for reading, check, value in zip(self.readings, page.checks, values, strict=False):
            reading.show_value(check, said(check.label), value)
        if page.answer and is_over:
            self._show_verdict(said(page.choices[page.answer - 1]))
        elif self.tutor.choice:
            self.verdict.setText(f"You predict: {said(page.choices[self.tutor.choice - 1])}")
            give_role(self._banner, "notice")
        self.back.setEnabled(number > 0)
        for button in (self.back, self.again, self.leave):  # a projector has keys and the menu
            button.setVisible(not theme.is_large)
        self.go.setText(next_step)
        if self._turned != (page, is_over):
            self._turned = page, is_over
            self.scroller.verticalScrollBar().setValue(0)

    def _show_verdict(self, answer: str) -> None:
        page, choice = self.tutor.page, self.tutor.choice
        is_wrong = choice not in (None, page.answer)
        opening = "✗ Not so. The answer" if is_wrong else "✓ Yes" if choice else "The answer"
        self.verdict.setText(f"{opening}: {answer}")
        give_role(self._banner, "error" if is_wrong else "notice")

    def _next_step(self) -> str:
        tutor = self.tutor
        if tutor.lesson is None:
            return ""
        if tutor.is_page_over:
            ending = "Next lesson" if tutor.following else "Finish"
            return ending if tutor.is_last_page else "Next page"
        if tutor.stage is Stage.PREDICTING:
            play = tutor.page.play
            return "Go on" if not play else "Step" if play[0].step else "Run"
        if tutor.stage is Stage.STEPPING:
            return "Step" if tutor.step else "Go on"
        return "Skip ahead" if tutor.stage is Stage.RUNNING else "Measuring…"
