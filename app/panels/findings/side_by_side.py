"""The run before a cure and the run after it. It needs no workspace, so a page can hold it."""

from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from app.panels.base import on_paper
from app.panels.findings.picture import EvidencePicture
from app.state.before_after import BeforeAfter
from app.theme import theme


class SideBySide(QWidget):
    def __init__(self) -> None:
        super().__init__()
        on_paper(self)
        self.before, self.after = EvidencePicture(), EvidencePicture()
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        for picture in (self.before, self.after):
            picture.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            row.addWidget(picture, 1)

    def show_runs(self, runs: BeforeAfter) -> None:
        self.setAccessibleName(runs.words)
        colours = theme.colours.bad, theme.colours.good
        for picture, side, colour in zip((self.before, self.after), runs, colours, strict=True):
            words = "" if side.found else "There are no draws to picture."
            picture.show_evidence(side.title, colour, words, side.found)
