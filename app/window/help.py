"""The Help menu: the shortcut sheet, the glossary and the About box."""

from collections.abc import Callable
from functools import partial
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QMainWindow,
    QMenu,
    QTextBrowser,
    QVBoxLayout,
)

from app.state.help_texts import help_table, help_text
from app.theme import theme
from app.window.menus import add_action


def fill_help_menu(menu: QMenu, window: QMainWindow) -> None:
    for name, text, write, keys in (
        ("shortcuts", "&Keyboard and mouse", partial(_shortcuts, window), ["F1", "?"]),
        ("glossary", "&Glossary", _glossary, ["G"]),
        ("about", "&About Leapscope", _about, []),
    ):
        add_action(menu, name, text, partial(_show, window, text.replace("&", ""), write), *keys)


def _show(window: QMainWindow, title: str, write: Callable[[], str]) -> None:
    dialog, page = QDialog(window), QTextBrowser()
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(title)
    page.document().setDocumentMargin(theme.px(12))
    page.setHtml(write())
    page.document().setTextWidth(theme.px(600))
    height = int(page.document().size().height()) + theme.px(70)
    dialog.resize(theme.px(640), min(height, window.screen().availableSize().height() - 80))
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    column = QVBoxLayout(dialog)
    column.addWidget(page)
    column.addWidget(buttons)
    dialog.show()


def _table(heading: str, rows: dict[str, str]) -> str:
    cells = "".join(
        f"<tr><td width='28%'><b>{escape(term)}</b></td><td>{escape(text)}</td></tr>"
        for term, text in rows.items()
    )
    return f"<h3>{heading}</h3><table width='100%' cellpadding='2'>{cells}</table>" if rows else ""


def _shortcuts(window: QMainWindow) -> str:
    """Read from the menus themselves, so that it cannot go stale."""
    native = QKeySequence.SequenceFormat.NativeText
    menus = window.menuBar().findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly)
    tables = [
        _table(
            menu.title().replace("&", ""),
            {
                " or ".join(key.toString(native) for key in action.shortcuts()): action.iconText()
                for action in menu.actions()
                if action.shortcuts()
            },
        )
        for menu in menus
    ]
    return "".join([*tables, *(_table(*each) for each in help_table("gestures").items())])


def _glossary() -> str:
    return "".join(_table(*section) for section in help_table("glossary").items())


def _about() -> str:
    from importlib.metadata import version  # slow enough to delay the window

    return help_text("about.html").format(version=version("leapscope"))
