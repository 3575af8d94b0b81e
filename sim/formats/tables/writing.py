"""Tables as CSV: one header row, full precision, and an empty cell where a value is undefined."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from samplers.typed import spelt_out
from sim.formats.atomic import replacing

Cell = str | float | None
_FORMULA = re.compile(r"^(?=\s*[-=+@])|(?<=;)(?=[-=+@])")  # much of Europe splits cells at ;


def cell(value: Cell) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, str):
        return _FORMULA.sub("'", spelt_out(value))  # Excel reads CSV in the local code page
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None or math.isnan(value) else str(value)


def write_cells(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Text in the rows must have been through `cell`."""
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(cell, header))
        writer.writerows(rows)


def write_rows(path: Path, rows: Sequence[Mapping[str, Cell]]) -> None:
    """The first row's keys are the header."""
    write_cells(path, list(rows[0]), ([*map(cell, row.values())] for row in rows))


def tab_separated(rows: Sequence[Mapping[str, Cell]]) -> str:
    """The rows as a spreadsheet takes them from the clipboard."""
    text = io.StringIO()
    writer = csv.writer(text, "excel-tab", lineterminator="\n")
    writer.writerows(map(cell, row) for row in (rows[0], *(row.values() for row in rows)))
    return text.getvalue()
