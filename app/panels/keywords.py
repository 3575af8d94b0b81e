"""A slider for each numeric keyword of a student's sampler."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from app.panels.base import plain_label
from app.panels.fields import TextField
from app.panels.sliders import NumberSlider
from app.panels.widgets import in_column
from app.state.workspace import Workspace
from app.theme import theme
from samplers import typed
from samplers.errors import InputError
from samplers.function.code import Code

_REACH = 20  # times the default, either way: from far too timid to far too bold
_MOST_SLIDERS = 12


def _ends(default: float) -> tuple[float, float]:
    if default <= 0:
        reach = max(abs(default) * 2, type(default)(1))
        return -reach, reach
    return max(default // _REACH, 1) if type(default) is int else default / _REACH, default * _REACH


class _Keyword(QWidget):
    def __init__(self, name: str, default: float, commit: Callable[[str, object], None]) -> None:
        super().__init__()
        self.editor = editor = TextField(lambda text: commit(name, text))
        self.slider = slider = NumberSlider(*_ends(default))
        slider.setTracking(False)  # one new run a drag, not one a pixel
        slider.sliderMoved.connect(lambda: editor.show_value(slider.number))
        slider.valueChanged.connect(lambda: commit(name, slider.number))
        editor.setAccessibleName(name)
        slider.setAccessibleName(name)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(0)
        grid.addWidget(plain_label(name), 0, 0)
        grid.addWidget(editor, 0, 1, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(slider, 1, 0, 1, 2)


class Keywords(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._defaults = workspace, ""
        self.rows: dict[str, _Keyword] = {}
        self._column = in_column(on=self)

    def show_code(self, code: Code | None) -> None:
        defaults = dict(list(code.defaults.items())[:_MOST_SLIDERS]) if code else {}
        if repr(defaults) != self._defaults:  # in which 1 and 1.0 differ
            self._defaults = repr(defaults)
            for row in self.rows.values():
                row.hide()
                row.deleteLater()
            self.rows = {name: _Keyword(name, it, self._commit) for name, it in defaults.items()}
            for row in self.rows.values():
                self._column.addWidget(row)
        for name, row in self.rows.items():
            assert code is not None
            row.editor.setFixedWidth(theme.px(76))
            row.editor.show_value(code.keywords[name])
            row.slider.show_number(code.keywords[name])
        self.setVisible(bool(self.rows))

    def _commit(self, name: str, value: object) -> None:
        code = self._workspace.spec.code
        if code and name in code.defaults:
            try:
                number = typed.real(value, name)
            except InputError as error:
                self._workspace.report_error(error)
                return
            is_whole = type(code.defaults[name]) is int and number.is_integer()
            self._workspace.change(code=code.tuned(**{name: int(number) if is_whole else number}))
