"""Tables as CSV: one header row, full precision, and an empty cell where a value is undefined."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from samplers.typed import spelt_out
from sim.formats.atomic import replacing


def cell(value: Any) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, str):
        text = spelt_out(value)  # Excel reads a CSV file in the local code page
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None or math.isnan(value) else str(value)


def write_cells(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)


def write_rows(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """The first row's keys are the header."""
    write_cells(path, list(rows[0]), ([*map(cell, row.values())] for row in rows))


def tab_separated(rows: Sequence[Mapping[str, Any]]) -> str:
    """The rows as a spreadsheet takes them from the clipboard."""
    text = io.StringIO()
    writer = csv.writer(text, "excel-tab", lineterminator="\n")
    writer.writerows([list(rows[0]), *([*map(cell, row.values())] for row in rows)])
    return text.getvalue()
