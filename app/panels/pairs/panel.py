"""The Pairs panel: which parameters it shows, and what a click on them does."""

from functools import partial

from PySide6.QtCore import QPointF

from app.panels.base import Panel
from app.panels.drawing.plot import Plot
from app.panels.pairs.grid import cell_at, paint_grid
from app.panels.picker import ParameterPicker
from app.panels.widgets import GAP, in_column
from app.state.density.scatter import Scatter, few, scatter
from app.state.density.spaces import parameter_of, sampled_indices
from app.state.view import MOST_PAIRED
from app.state.workspace import Workspace

_TIP = (
    "Click a triangle to replay that divergence, a scatter to see its pair on the density, "
    "or a histogram for a log scale."
)


class PairsPanel(Panel[Scatter | None]):
    interval, tells_answers = 0.25, True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.plot = Plot()
        self.pickers = [ParameterPicker("A parameter") for _ in range(MOST_PAIRED)]
        self.found: Scatter | None = None
        self._shown: tuple[int, ...] = ()  # the indices that `found` is of
        for side in ("left", "bottom"):
            self.plot.plotItem.hideAxis(side)
        self.plot.margins = (2, 3, 8, 2)
        self.plot.setToolTip(_TIP)
        self.plot.clicked.connect(self._on_click)
        self._picture = self.plot.add_layer(cached=True)
        self.carry(*self.pickers, GAP, spacing=3)
        in_column((self.plot, 1), on=self)
        for slot, picker in enumerate(self.pickers):
            picker.setPlaceholderText("Add…")
            picker.setToolTip("Type any part of a name, or clear it to drop the parameter.")
            picker.picked.connect(partial(self._pick, slot))
            picker.emptied.connect(partial(self._drop, slot))
            picker.refused.connect(workspace.tell)
            picker.hide()

    @property
    def chosen(self) -> tuple[int, ...]:
        """Among the reported parameters."""
        workspace = self.workspace
        assert workspace.draws is not None
        names, wanted = workspace.draws.names, workspace.view.pairs
        if wanted and max(wanted) < len(names):
            return tuple(dict.fromkeys(wanted))
        return few(names, workspace.pair)

    @property
    def indices(self) -> tuple[int, ...]:
        """Of the space in view."""
        target, is_sampled = self.workspace.target, self.workspace.plots_sampled
        return sampled_indices(target, self.chosen) if target and is_sampled else self.chosen

    def inputs(self) -> Scatter | None:
        workspace, indices, stop = self.workspace, self.indices, self.workspace.shown
        assert workspace.draws is not None
        is_sampled, wanted = workspace.plots_sampled, workspace.view.log_scale
        draws = workspace.draws.space(is_sampled)
        if stop <= draws.warmup:
            return None
        logs = None if wanted is None else [index in wanted for index in indices]
        logs = [False] * len(indices) if is_sampled else logs
        scope = (workspace.serial, indices, is_sampled, logs)
        return workspace.derived(
            "pairs", stop, lambda *_: scatter(draws, indices, logs, stop), scope
        )

    def draw(self, inputs: Scatter | None) -> str | None:
        workspace, indices = self.workspace, self.indices
        self.found, self._shown = inputs, indices
        assert workspace.draws is not None
        names = workspace.draws.space(workspace.plots_sampled).labels
        for slot, picker in enumerate(self.pickers):
            picker.setVisible(slot <= len(indices) and slot < len(names))
            picker.offer(names, indices[slot] if slot < len(indices) else None)
        if inputs is None:
            is_early = workspace.shown <= workspace.draws.warmup
            return self.advised("No kept draws yet.", "Play the run.") if is_early else None
        hint = ": click to replay" if workspace.player else ""
        hint = ": click for new paths" if workspace.can_launch else hint
        notes = [f"▲ divergence{hint}"] if inputs.places else []
        notes += filter(None, [workspace.space_name(workspace.plots_sampled)])
        self.plot.show_with(None, (0, 1), (0, 1))
        self._picture.show_with(partial(paint_grid, inputs, notes))
        return None

    def _reported(self, index: int) -> int:
        target = self.workspace.target
        return parameter_of(target, index) if target and self.workspace.plots_sampled else index

    def _pick(self, slot: int, index: int) -> None:
        chosen, index = list(self.chosen), self._reported(index)
        if index in chosen and slot < len(chosen):  # the two change places
            chosen[chosen.index(index)] = chosen[slot]
        chosen[slot : slot + 1] = [index]
        self.workspace.look(pairs=tuple(dict.fromkeys(chosen)))

    def _drop(self, slot: int) -> None:
        if len(chosen := self.chosen) > 2:
            self.workspace.look(pairs=chosen[:slot] + chosen[slot + 1 :])

    def _on_click(self, pixel: QPointF, _event: object) -> None:
        if self.is_stale or self._shown != self.indices:
            return
        workspace, found, chosen = self.workspace, self.found, self.chosen
        if found is None or (under := cell_at(found, self.plot.axes.frame, pixel)) is None:
            return
        x, y, axes = under
        if x != y:
            pair = tuple(self._reported(self.indices[at]) for at in (x, y))
            workspace.look(pairs=chosen, pair=pair, limits=None)
            if (hit := axes.nearest(found.divergent[:, [x, y]], pixel, 8)) is not None:
                workspace.open_draw(*found.places[hit])
        elif not workspace.plots_sampled:
            logs = {index for index, is_log in zip(chosen, found.logs, strict=True) if is_log}
            if not found.logs[x] and found.points[:, x].min() <= 0:
                workspace.tell(f"{found.names[x]} is not always positive, so it has no log scale.")
            else:
                workspace.look(log_scale=sorted(logs ^ {chosen[x]}))
