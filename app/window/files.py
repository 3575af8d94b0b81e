"""The File menu."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QMenu

from app.io.tables import write_rows
from app.window.menus import add_action

if TYPE_CHECKING:
    from app.window.main import MainWindow


def fill_file_menu(menu: QMenu, window: "MainWindow") -> None:
    workspace = window.workspace

    def export_metrics() -> None:
        name, _ = QFileDialog.getSaveFileName(window, "Export CSV", "metrics.csv", "CSV (*.csv)")
        if name:
            rows = workspace.all_rows()
            workspace.jobs.submit(
                f"export {name}",
                lambda job: write_rows(Path(name), rows(job)),
                lambda _: workspace.tell(f"Wrote {name}"),
            )

    add_action(menu, "export metrics", "&Export CSV…", export_metrics, "Ctrl+E")
    menu.addSeparator()
    add_action(menu, "quit", "&Quit", window.close, "Ctrl+Q")
