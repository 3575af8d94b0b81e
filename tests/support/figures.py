"""Fills in the dialog that exports a figure."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication


def order_figure(user, subject, path, ask=None):
    def fill_in():
        dialog = QApplication.activeModalWidget()
        if dialog.subject.isVisible():
            user.choose(dialog.subject, subject)
        user.choose(dialog.kind, path.suffix)
        dialog.pixels.setEditText("640x360")
        user.type_into(dialog.title, "My title")

    QTimer.singleShot(0, user.window, fill_in)
    user.give_file(path.with_suffix(""), ask or user.window.action("export figure").trigger)
