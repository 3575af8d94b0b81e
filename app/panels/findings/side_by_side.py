"""The run before a cure and the run after it. It needs no workspace, so a page can hold it."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from app.panels.base import on_paper
from app.panels.findings.picture import EvidencePicture
from app.panels.widgets import in_row
from app.state.before_after import BeforeAfter
from app.theme import theme


class SideBySide(QWidget):
    def __init__(self) -> None:
        super().__init__()
        on_paper(self)
        self.before, self.after = EvidencePicture(), EvidencePicture()
        in_row((self.before, 1), (self.after, 1), on=self, spacing=0)
        for picture in (self.before, self.after):
            picture.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def show_runs(self, runs: BeforeAfter) -> None:
        self.setAccessibleName(runs.words)
        colours = theme.colours.bad, theme.colours.good
        for picture, side, colour in zip((self.before, self.after), runs, colours, strict=True):
            words = "" if side.found else "There are no draws to picture."
            picture.show_evidence(side.title, colour, words, side.found)
