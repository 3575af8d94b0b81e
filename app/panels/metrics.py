"""The metrics table: the current run's rows, then each finished run's."""

import math

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFontMetrics
from PySide6.QtWidgets import QTableView, QToolButton

from app.panels.base import Panel, as_html, plain_label
from app.panels.typeset.controls import Cells
from app.panels.widgets import in_column
from app.state.help_texts import help_table
from app.state.metric_rows import Fold, Row, Rows
from app.state.workspace import Workspace
from app.theme import theme
from samplers.formatting import ESTIMATES, UNDEFINED, compact, estimated, figure
from sim.findings.marginal_likelihood import summary

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_NEEDS_ESS = ("iact", "ess", "ess_per_s", "ess_tail", "ess_per_evaluation", "mcse", "r_hat")
_HEALTH = ("r_hat", "ess", "divergences")
_NARROW = 400  # pixels, under which a column matters more than the word More
_WIDEST = {
    "run": "",
    "parameter": "k_px",
    "acceptance": "0.000*",
    "sampler": "nuts-slice",
    "ms_per_sample": "0.000000",
    "estimator": "bulk-blocks",
}


def cell_text(row: Row, column: str) -> str:
    if column == "parameter":
        return row.get("label") or row["parameter"]
    if column not in row:  # a row that only opens or closes others
        return ""
    value = row[column]
    if column == "acceptance" and not math.isnan(value):
        return f"{value:.3f}*" if row["mean_tree_depth"] >= 0 else f"{value:.3f}"
    if column == "sampler":
        return f"⚠ {value}" if row["broken"] else figure(value)
    if column == "r_hat" and row["estimator"] not in ("kish", "populations"):
        return figure(value, 4) if row["chains"] > 1 else "needs two chains"
    if column in ESTIMATES:
        return estimated(row, column)
    return compact(value) if isinstance(value, int | float) else figure(value)


def _alignment(column: str) -> Qt.AlignmentFlag:
    flag = Qt.AlignmentFlag
    return flag.AlignVCenter | (flag.AlignLeft if column == "parameter" else flag.AlignHCenter)


class _Table(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.columns = list(help_table("metrics"))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if orientation != Qt.Orientation.Horizontal:
            return None
        title, tip = help_table("metrics")[column := self.columns[section]]
        answers: dict[int, object] = {Role.DisplayRole: title, Role.ToolTipRole: tip}
        return _alignment(column) if role == Role.TextAlignmentRole else answers.get(role)

    def data(self, index: Index, role: int = 0) -> object:
        if role not in _ANSWERED:  # Qt asks about seven roles for every cell that it paints
            return None
        row, column = self.rows[index.row()], self.columns[index.column()]
        if role == Role.DisplayRole:
            return cell_text(row, column)
        if role == Role.TextAlignmentRole:
            return _alignment(column)
        if role == Role.BackgroundRole:
            return QColor(theme.colours.window) if row["run"] % 2 == 0 else None
        if "fold" in row and (column == "parameter" or column not in row):
            return "The worst come first. Click to show or hide the rest."
        if column in _NEEDS_ESS and row["undefined"] and cell_text(row, column) == UNDEFINED:
            return as_html(f"Undefined: {row['undefined']}.")
        if "sampler" not in row:
            return None
        about = f"{row['sampler']} ({row['tuning']}) on {row['target']}, seed {row['seed']}"
        return as_html(f"{about}\n{help_table('metrics')[column][1]}")

    def show(self, rows: list[Row]) -> None:
        if len(rows) != len(self.rows):
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()
        elif rows:
            self.rows = rows
            self.dataChanged.emit(
                self.index(0, 0), self.index(len(rows) - 1, len(self.columns) - 1)
            )


_ANSWERED = {Role.DisplayRole, Role.TextAlignmentRole, Role.BackgroundRole, Role.ToolTipRole}


_Inputs = tuple[int, int, frozenset[Fold], int, int]


class MetricsPanel(Panel[_Inputs]):
    interval = 0.3

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.table, self.view = _Table(), QTableView()
        self.table.setParent(self)
        self.view.setModel(self.table)
        self.view.setItemDelegate(Cells(self))
        self.view.setShowGrid(False)
        self.view.setWordWrap(False)
        self.view.setTabKeyNavigation(False)
        self.view.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.view.verticalHeader().hide()
        self.view.setAccessibleName("Metrics")
        self.view.clicked.connect(self._on_click)
        self.more = QToolButton(self)
        self.more.setAccessibleName("More columns")
        self.more.setToolTip("The next columns. Export CSV writes them all.")
        self.more.setProperty("role", "link")
        self.more.clicked.connect(self._turn_page)
        self._page, self._widths = 0, dict.fromkeys(self.table.columns, 0)
        self._sized: object = None
        self._current: Rows | None = None
        self._opened: frozenset[Fold] = frozenset()
        self._measured = 0
        self.extras = plain_label(wrap=True)  # the evidence, and what else has no column
        self.extras.setContentsMargins(8, 0, 8, 4)
        self.extras.hide()
        in_column(self.view, self.extras, on=self)

    def inputs(self) -> _Inputs:
        workspace, report, number = self.workspace, self.workspace.report, self.workspace.number
        rows = (
            workspace.derived("rows", report, lambda *_: Rows(report, number)) if report else None
        )
        self._current, self._measured = rows, self._measured + (rows is not self._current)
        finished = workspace.finished_runs.version
        return self._measured, finished, self._opened, self._page, self.width()

    def draw(self, inputs: _Inputs) -> str | None:
        current = self._current.folded(self._opened) if self._current else []
        shown = [*current, *self.workspace.finished_runs.folded(self._opened)]
        self.table.show(shown)
        rows = [row for row in shown if "parameter" in row]
        self._size_columns(any(row["chains"] == 1 for row in rows))
        self._widen_estimates(rows)
        self._show_page(*self._ordered(rows))
        self.extras.setText(summary(report) if (report := self.workspace.report) else "")
        self.extras.setVisible(bool(self.extras.text()))
        return None if rows else "Measuring…"

    def _ordered(self, rows: list[Row]) -> tuple[list[str], list[str]]:
        """The columns that tell one row from the next, and then the rest, health first."""
        is_users = self.workspace.model or not self.workspace.can_sample
        keys = [it for it in ("run", "target", "sampler") if len({row[it] for row in rows}) > 1]
        if any(row["broken"] for row in rows):
            keys.append("sampler")
        keys = list(dict.fromkeys([*keys[: 1 if is_users else None], "parameter"]))
        estimates = ("mean", "sd", "q5", "q50", "q95") if is_users else ()
        rest = dict.fromkeys([*_HEALTH, *estimates, *self.table.columns])
        return keys, [column for column in rest if column not in keys]

    def _show_page(self, keys: list[str], rest: list[str]) -> None:
        """As many columns as fit. The table never scrolls sideways: More turns to the next."""
        self.more.setText("More ›" if self.width() > theme.px(_NARROW) else "›")
        self.more.adjustSize()
        self.more.move(self.width() - self.more.width(), 0)
        self.more.raise_()
        widths, whole = self._widths, self.width() - self.more.width()

        def width(columns: list[str]) -> int:
            return sum(widths[column] for column in columns)

        # The last key to go is worth more than a second measure: it tells before from after.
        while len(keys) > 1 and width([*keys, *rest[: min(len(keys) - 1, 2)]]) > whole:
            rest.insert(len(_HEALTH), keys.pop(-2))
        pages: list[list[str]] = [[]]
        for column in rest:
            if pages[-1] and width([*keys, *pages[-1], column]) > whole:
                pages.append([])
            pages[-1].append(column)
        self.more.setVisible(len(pages) > 1)
        shown, header = [*keys, *pages[self._page % len(pages)]], self.view.horizontalHeader()
        for number, column in enumerate(self.table.columns):
            self.view.setColumnHidden(number, column not in shown)
        spare = min((whole - width(shown)) // len(shown), theme.px(16))
        for place, column in enumerate(shown):
            number = self.table.columns.index(column)
            header.moveSection(header.visualIndex(number), place)
            self.view.setColumnWidth(number, widths[column] + spare)

    def _turn_page(self) -> None:
        self._page += 1

    def _on_click(self, index: QModelIndex) -> None:
        if fold := self.table.rows[index.row()].get("fold"):
            self._opened ^= {fold}

    def _widen_estimates(self, rows: list[Row]) -> None:
        """A cell is never cut short. A column never narrows, and so keeps still."""
        measure = QFontMetrics(theme.font()).horizontalAdvance
        for column in self.table.columns if rows else ():
            longest = max((cell_text(row, column) for row in rows[:200]), key=len)
            self._widths[column] = max(self._widths[column], measure(longest) + theme.px(12))

    def _size_columns(self, has_single_chain: bool) -> None:
        """Widths are fixed, so that the table keeps still while its figures change."""
        if self._sized == (theme.key, has_single_chain):
            return
        self._sized, metrics = (theme.key, has_single_chain), QFontMetrics(theme.font())
        widest = _WIDEST | {"r_hat": "needs two chains" if has_single_chain else "0.000"}
        self.view.verticalHeader().setMinimumSectionSize(1)
        self.view.verticalHeader().setDefaultSectionSize(theme.px(19))
        for column in self.table.columns:
            usual = "0,000" if column in ("iact", "ess", "ess_per_s", "divergences") else "−0.0000"
            texts = (help_table("metrics")[column][0], widest.get(column, usual))
            self._widths[column] = max(map(metrics.horizontalAdvance, texts)) + theme.px(12)
