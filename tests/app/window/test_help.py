import faulthandler
import logging
import sys
import threading

import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QDialog, QPushButton, QTextBrowser

from app.window.crash_report import CrashReport


@pytest.mark.parametrize(
    ("action", "words"),
    [("shortcuts", "Next divergence"), ("glossary", "R-hat"), ("about", "Imperial College")],
)
def test_each_help_page_opens(user, action, words):
    user.window.action(action).trigger()
    assert words in user.window.findChild(QDialog).findChild(QTextBrowser).toPlainText()


def test_no_two_actions_share_a_key(user):
    keys = [key.toString() for it in user.window.findChildren(QAction) for key in it.shortcuts()]
    assert len(keys) == len(set(keys)) > 40


def test_an_unexpected_error_is_shown_and_logged_and_the_app_lives(user, tmp_path, monkeypatch):
    for owner, name in ((sys, "excepthook"), (threading, "excepthook")):
        monkeypatch.setattr(owner, name, getattr(owner, name))
    monkeypatch.setattr(logging.getLogger("leapscope"), "handlers", [])
    monkeypatch.setattr(faulthandler, "enable", lambda file: file.close())
    mishaps = CrashReport(user.window, tmp_path / "logs" / "leapscope.log")
    mishaps.install()

    user.workspace.jobs.submit("faulty", lambda _: 1 / 0)
    user.until(lambda: mishaps.dialog)
    (copy,) = (b for b in mishaps.dialog.findChildren(QPushButton) if b.text() == "Copy details")
    user.click(copy)
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert QApplication.clipboard().text() in (tmp_path / "logs" / "leapscope.log").read_text(
        "utf-8"
    )
    mishaps.dialog.reject()
    user.press("Ctrl+Right")
    assert user.workspace.shown == 1001
