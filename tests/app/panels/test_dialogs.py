import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from app.panels.dialogs import Button, ask


def delete_what_is_due():
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.mark.parametrize("answer", [Button.Save, Button.Discard])
def test_an_answer_is_heard_though_qt_tidies_up_before_the_question_returns(qapp, answer):
    """Windows' event loop goes on through its messages after it has been told to end."""

    def click():
        qapp.activeModalWidget().button(answer).click()
        delete_what_is_due()

    parent = QWidget()
    QTimer.singleShot(0, click)
    assert ask(parent, "Leapscope", "Save?", Button.Save | Button.Discard, Button.Save) == answer
    delete_what_is_due()
    assert not parent.findChildren(QMessageBox)
