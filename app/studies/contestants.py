"""The button that picks a comparison's contestants."""

from PySide6.QtWidgets import QCheckBox, QGridLayout, QMenu, QPushButton, QWidget, QWidgetAction

from app.panels.base import plain_label
from app.theme import theme
from samplers.formatting import capitalised
from samplers.function.code import Code
from samplers.interface import Family
from samplers.registry import SAMPLERS
from sim.studies.line_up import POSTERS, Tuning, every_contestant


class Contestants(QPushButton):
    """Its menu stays open while boxes are ticked."""

    def __init__(self, code: Code | None) -> None:
        super().__init__()
        self._tunings = every_contestant()
        if code:
            self._tunings["function"] = {"sampler": "function", "code": code}
        self.boxes: dict[str, QCheckBox] = {}
        menu, sheet = QMenu(self), QWidget()
        grid = QGridLayout(sheet)
        grid.setVerticalSpacing(theme.px(2))
        for column, family in enumerate(Family):
            kinds = {name: SAMPLERS[str(it["sampler"])] for name, it in self._tunings.items()}
            members = [name for name, kind in kinds.items() if kind.family is family]
            for row, name in enumerate(members, start=1):
                adapted = "adapted " if "adapt" in self._tunings[name] else ""
                box = self.boxes[name] = QCheckBox(capitalised(adapted + kinds[name].short_name))
                box.setToolTip(kinds[name].use)
                box.setChecked(name in (*POSTERS, "function"))
                box.toggled.connect(self._count)
                grid.addWidget(box, row, column)
            if members:
                grid.addWidget(plain_label(family.value, "heading"), 0, column)
        grid.setHorizontalSpacing(theme.px(18))
        action = QWidgetAction(menu)
        action.setDefaultWidget(sheet)
        menu.addAction(action)
        self.setMenu(menu)
        self.setToolTip("Choose the samplers to compare")
        self._count()

    @property
    def tunings(self) -> list[Tuning]:
        return [self._tunings[name] for name, box in self.boxes.items() if box.isChecked()]

    def _count(self) -> None:
        self.setText(f"&Samplers: {len(self.tunings)}")
