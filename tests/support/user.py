"""Works the real window as a person does: by keys, clicks and typing."""

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QFileDialog, QLineEdit

from app.scenes.format import SceneLayout
from app.state.cursor import Cursor

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE = 120_000  # ms; a cold cache has kernels to compile


def pause(milliseconds):
    """QTest.qWait holds the GIL, which would stall every job."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


class User:
    def __init__(self, window):
        self.window, self.workspace = window, window.workspace

    @property
    def player(self):
        return self.workspace.player

    @property
    def notice(self):
        self.window.notices.refresh()
        return self.window.notices.text.text() if self.window.notices.isVisible() else ""

    def until(self, condition):
        for _ in range(PATIENCE // 5):
            if condition():
                return
            pause(5)
        raise AssertionError(f"waited in vain; the notice says {self.notice!r}")

    def wait(self):
        """Until a paused window has caught up with everything asked of it."""

        def is_idle():
            player = self.player
            changed = self.window.clock.refresh_all()
            has_failed = self.workspace.notice and self.workspace.notice.is_error
            caught_up = has_failed or (player.is_ready if player else self.workspace.draws)
            return caught_up and not changed and not self.workspace.jobs.busy()

        pause(1)
        self.until(is_idle)

    def panel(self, name):
        self.window.show_panel(name)
        if name == "settings":
            self.window.docks[name].panel.more.setChecked(True)
        self.wait()
        return self.window.docks[name].panel

    def start(self, draws=0, **settings):
        """A short cut for setting a scene: a new paused run with that many kept draws."""
        self.workspace.play(False)
        self.workspace.start(type(self.workspace.spec).of(**settings))
        self.until(lambda: not self.workspace.building)
        if draws:
            run = self.player.run
            self.player.go(Cursor(0, run.warmup + draws * run.walkers - 1))
        self.wait()

    def keep_only(self, *panels):
        """A short cut for a long test: the panels that it does not look at would only slow it."""
        self.window.lay_out(SceneLayout.of(docks=list(panels)))

    def press(self, *keys):
        for key in keys:
            if not self.window.isActiveWindow():
                self.window.activateWindow()
                self.until(self.window.isActiveWindow)
            combination = QKeySequence(key)[0]
            target = QApplication.focusWidget() or self.window
            QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
            if not self.workspace.playing:
                self.wait()

    def key(self, control, key):
        """Press a key in a control, as if it had been reached with Tab, and leave it."""
        control.setFocus(Qt.FocusReason.TabFocusReason)
        self.press(key)
        self.window.setFocus()

    def type_into(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        if text.isascii():
            QTest.keyClicks(field, text)
        else:
            field.insert(text)  # as pasting does
        QTest.keyClick(field, Qt.Key.Key_Return)

    def set(self, name, text):
        self.type_into(self.panel("settings").fields[name].editor, text)
        self.wait()

    def choose(self, combo, value):
        """Pick from a drop-down list, by an entry's data or its text."""
        row = max(combo.findData(value), combo.findText(value))
        assert row >= 0, value
        combo.showPopup()
        combo.view().setCurrentIndex(combo.model().index(row, 0))
        QTest.keyClick(combo.view(), Qt.Key.Key_Return)

    def click(self, button):
        QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))

    def pixel(self, plot, point):
        return QPoint(*map(round, plot.axes.pixels(point)[0]))

    def click_at(self, plot, point, button=LEFT, keys=NO_KEYS):
        QTest.mouseClick(plot.viewport(), button, keys, self.pixel(plot, point))
        self.wait()

    def drag(self, plot, start, end):
        QTest.mousePress(plot.viewport(), LEFT, NO_KEYS, self.pixel(plot, start))
        QTest.mouseMove(plot.viewport(), self.pixel(plot, end))
        QTest.mouseRelease(plot.viewport(), LEFT, NO_KEYS, self.pixel(plot, end))
        self.wait()

    def give_file(self, path, ask):
        """Call `ask`, which opens a file dialog, and type `path` into it."""

        def answer():
            dialog = QApplication.activeModalWidget()
            if not isinstance(dialog, QFileDialog):
                QTimer.singleShot(5, self.window, answer)
                return
            name = dialog.findChild(QLineEdit, "fileNameEdit")
            name.setText(str(path))
            buttons = dialog.findChild(QDialogButtonBox)
            QTest.mouseClick(buttons.buttons()[0], LEFT)
            answered.append(True)

        answered = []
        QTimer.singleShot(0, self.window, answer)
        ask()
        self.until(lambda: answered)
