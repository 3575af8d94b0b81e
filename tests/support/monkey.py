"""A user who does anything at all, and never waits for the last thing to finish."""

import random
from collections import Counter

from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QTextEdit,
)

from app.export.dialog import ExportDialog
from samplers.function.code import Code
from sim.formats.draws_csv.writing import write_draws
from sim.formats.stan_csv.writing import write_stan
from sim.progress import Progress
from sim.run import sample
from sim.spec import RunSpec
from tests.support.user import NO_KEYS, pause

KEYS = "Space Right Right Left Left Shift+Right Shift+Left Ctrl+Right Ctrl+Left + + - Esc"
KEYS += " Home End N P C K I W Z F R 1 2 ] [ S PgDown PgDown PgUp Ctrl+R"
TEXTS = ("0", "1", "2", "3", "17", "0.5", "1e-9", "5e4", "-1", "nan", "", "x", "1, 2", "-x^2-y^4")
FORMULAS = ("-x^2/2", "-abs(x) - y^2", r"-\frac{x^2}{2} - \log(1 + y^2)", "x^2", "log(", "")
SLOW = ("theme", "projector", "study", "film")  # actions, which are taken less often
FUNNEL = """parameters { real<lower=0> s; vector[3] z; }
model { s ~ lognormal(0, 1.5); z ~ normal(0, s); }
"""


def openable(folder):
    """Groups of files to drop: a model, a fit alone and with that model, a table, a student's
    sampler, and rubbish."""
    folder.mkdir()
    model, table, rubbish = folder / "funnel.stan", folder / "draws.csv", folder / "notes.csv"
    model.write_text(FUNNEL, "utf-8")
    rubbish.write_text("to do\nnothing\n", "utf-8")
    (sampler := folder / "mine.py").write_text(Code.example("starter").text, "utf-8")
    run = sample(RunSpec.of(model=model, chains=2, metric="diagonal", warmup=200), 200)
    write_stan(folder / "fit.csv", run, run.length, Progress())
    write_draws(table, run, run.length, Progress())
    fit = sorted(folder.glob("fit_?.csv"))
    return [[model], fit, [*fit, model], [table], [sampler], [rubbish]]


class Monkey:
    def __init__(self, user, seed, folder):
        self.user, self.window, self.folder = user, user.window, folder
        self.groups = openable(folder.with_name(f"{folder.name}-given"))
        self.random = random.Random(seed)
        self.seen = Counter()  # the actions taken with each panel, and each kind of draws, in sight
        self.habits = {
            self.press_a_key: 50,
            self.use_the_mouse_on_a_plot: 14,
            self.choose_from_a_list: 8,
            self.use_a_menu: 8,
            self.move_a_slider: 6,
            self.click_a_button: 6,
            self.type_a_setting: 5,
            self.click_a_tab_or_a_table: 6,
            self.move_a_dock: 2,
            self.close_a_side_window: 1,
            self.open_some_files: 2,
            self.edit_the_model: 1,
            self.type_a_formula: 1,
        }
        self._answering = QTimer(self.window, interval=5)
        self._answering.timeout.connect(self._answer)
        self._answering.start()

    def act(self):
        (habit,) = self.random.choices(list(self.habits), list(self.habits.values()))
        habit()
        pause(1)
        workspace = self.user.workspace
        self.seen.update(name for name, dock in self.window.docks.items() if dock.is_seen)
        self.seen["a fit" if self.window.fits.current else f"target {workspace.spec.target}"] += 1

    def press_a_key(self):
        self.window.activateWindow()
        key = QKeySequence(self.random.choice(KEYS.split()))[0]
        QTest.keyClick(self.window, key.key(), key.keyboardModifiers())

    def use_the_mouse_on_a_plot(self):
        if plot := self._any(QGraphicsView):
            view, button = plot.viewport(), self.random.choice([Qt.LeftButton, Qt.RightButton])
            here, there = (self._place(view) for _ in range(2))
            QTest.mouseMove(view, here)
            if self.random.random() < 0.2:
                turn = QPoint(0, self.random.choice([-600, 600]))
                wheel = (QPoint(), turn, Qt.NoButton, NO_KEYS, Qt.NoScrollPhase, False)
                QApplication.sendEvent(view, QWheelEvent(QPointF(here), QPointF(here), *wheel))
                return
            end = self.random.choice([here, there])
            QTest.mousePress(view, button, NO_KEYS, here)
            QTest.mouseMove(view, end)
            QTest.mouseRelease(view, button, NO_KEYS, end)

    def choose_from_a_list(self):
        if (combo := self._any(QComboBox)) and combo.count():
            self.user.choose(combo, combo.itemText(self.random.randrange(combo.count())))

    def use_a_menu(self):
        actions = [
            it for it in self.window.findChildren(QAction) if it.objectName() and it.isVisible()
        ]
        action = self.random.choice(actions)
        is_put_off = action.objectName().startswith(SLOW) and self.random.random() < 0.8
        if action.objectName() != "quit" and not is_put_off:
            action.trigger()

    def move_a_slider(self):
        if slider := self._any(QSlider):
            QTest.keyClick(slider, self.random.choice([Qt.Key_PageUp, Qt.Key_PageDown, Qt.Key_End]))

    def click_a_button(self):
        if button := self._any(QAbstractButton):
            self.user.click(button)

    def type_a_setting(self):
        if field := self._any(QLineEdit):
            self.user.type_into(field, self.random.choice(TEXTS))

    def click_a_tab_or_a_table(self):
        """Or a finding, or a place in some text."""
        if widget := self._any(self.random.choice([QTabBar, QAbstractScrollArea])):
            widget = widget if isinstance(widget, QTabBar) else widget.viewport()
            QTest.mouseClick(widget, Qt.LeftButton, NO_KEYS, self._place(widget))

    def type_a_formula(self):
        """Half the time that there is no box to type in, it asks for one."""
        if (box := self._any(QTextEdit)) and not box.isReadOnly():
            self.user.type_into(box, self.random.choice([*FORMULAS, *TEXTS[-3:]]))
        elif self.window.toolbar.isVisible() and self.random.random() < 0.5:
            self.user.choose(self.window.toolbar.target, "formula")

    def open_some_files(self):
        self.window.opening.open(self.random.choice(self.groups))

    def edit_the_model(self):
        if (editor := self._any(QPlainTextEdit)) and not editor.isReadOnly():
            QTest.keyClicks(editor, self.random.choice([" ", "/**/", "1"]))

    def move_a_dock(self):
        dock = self.random.choice(list(self.window.docks.values()))
        dock.show()
        dock.raise_()
        dock.setFloating(self.random.random() < 0.5)

    def close_a_side_window(self):
        for child in self.window.children():
            if child.isWidgetType() and child.isWindow() and self.random.random() < 0.5:
                child.close()

    def _any(self, kind):
        usable = [it for it in self.window.findChildren(kind) if it.isVisible() and it.isEnabled()]
        return self.random.choice(usable) if usable else None

    def _place(self, widget):
        return QPoint(*(self.random.randint(1, max(side, 1)) for side in widget.size().toTuple()))

    def _answer(self):
        """Give every file dialog a name: a new one to save to, or an earlier one to open."""
        dialog, files = QApplication.activeModalWidget(), sorted(self.folder.iterdir())
        if isinstance(dialog, ExportDialog) and self.random.random() < 0.7:
            for box in (dialog.subject, dialog.kind):
                box.setCurrentIndex(self.random.randrange(box.count()))
            dialog.pixels.setEditText("400x300")
            return dialog.accept()
        if not isinstance(dialog, QFileDialog):
            return dialog and QDialog.reject(dialog)
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self.folder / str(self.random.getrandbits(40))
        else:
            scenes = [each for each in files if each.suffix == ".leapscope"]
            path = self.random.choice(scenes or files or [self.folder])
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        return QDialog.done(dialog, path != self.folder)
