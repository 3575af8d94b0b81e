"""The Evidence panel: the picture of the finding that was clicked."""

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QPushButton

from app.panels.base import Panel
from app.panels.findings.picture import EvidencePicture, heading
from app.panels.widgets import in_column
from app.state.evidence import Evidence, evidence
from app.state.workspace import Workspace
from sim.findings.finding import Finding

_Inputs = tuple[Finding | None, tuple[Evidence | None] | None, bool]


class EvidencePanel(Panel[_Inputs]):
    interval = 0.5

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.picture, self.replay = EvidencePicture(), QPushButton("Step through this path")
        self.found: Evidence | None = None
        self.picture.top.addWidget(self.replay)
        self.picture.plot.clicked.connect(self._on_click)
        self.replay.clicked.connect(self._on_replay)
        in_column(self.picture, on=self)

    def inputs(self) -> _Inputs:
        workspace, finding, stop = self.workspace, self.workspace.finding, self.workspace.shown
        draws = workspace.posterior.draws if workspace.posterior else None
        if finding is None or draws is None:
            return None, None, False
        scope = (workspace.edition, finding.cause, finding.title)
        found = workspace.derived(
            "evidence", finding, lambda *_: (evidence(draws, finding, stop),), scope
        )
        return finding, found, workspace.can_sample or workspace.can_launch

    def draw(self, inputs: _Inputs) -> str | None:
        finding, found, has_paths = inputs
        if finding is None or found is None:
            return "Drawing the evidence…" if finding else "Click a finding to see its evidence."
        (self.found,) = found
        words = "" if self.found else "There are no draws to picture."
        if self.found and self.found.places and has_paths:
            what = "launch new paths from it" if self.workspace.can_launch else "replay it"
            words = f"Click a divergence to {what}."
        self.replay.setVisible(bool(self.found and self.found.replayed))
        self.picture.show_evidence(*heading(finding), words, self.found)
        return None

    def _on_replay(self) -> None:
        if self.found and self.found.replayed:
            self._open(self.found.replayed)

    def _on_click(self, pixel: QPointF, _event: object) -> None:
        found, axes = None if self.is_stale else self.found, self.picture.plot.axes
        if found and (hit := axes.nearest(found.divergent, pixel, 10)) is not None:
            self._open(found.places[hit])

    def _open(self, place: tuple[int, int]) -> None:
        if self.workspace.can_sample:
            self.workspace.front = "density"
        self.workspace.open_draw(*place)
