"""Reading the window's settings file, which anyone may have edited or damaged."""

from typing import TypeVar

from PySide6.QtCore import QSettings

Value = TypeVar("Value")


def users_settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "leapscope", "window")


def recalled(settings: QSettings, key: str, default: Value) -> Value:
    """The default stands in for an entry that is missing, unreadable or of another type."""
    try:
        value = settings.value(key)
    except Exception:  # PySide raises whatever converting the entry does
        return default
    return value if isinstance(value, type(default)) else default
