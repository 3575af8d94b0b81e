"""A table as a model's data: a CSV file, or a data frame."""

import ast
import csv
import math
from contextlib import suppress
from functools import partial
from pathlib import Path

from samplers.errors import InputError
from samplers.text import decoded
from sim.models.data import MAX_BYTES, is_table, read_text
from sim.models.errors import MAX_NUMBERS, TOO_MANY_NUMBERS, ModelError
from sim.models.stan.columns import could_name
from sim.models.stan.table import Matched, matched
from sim.models.stan.text import StanText
from sim.tables.columns import Table, header_of, read_table
from sim.tables.frames import Frame, table_of
from sim.tables.layout import SEPARATORS, number

_HEAD = 1 << 16  # bytes, whose lines show what a table holds


def data_from(given: Path | Frame, model: StanText | str) -> Matched:
    """`model` is a Stan program, or a Python file's text."""
    text = read_text(given, MAX_BYTES) if isinstance(given, Path) else ""
    try:
        if sum(map(text.count, {*SEPARATORS, "\n"} - {" "})) > MAX_NUMBERS:
            raise InputError(TOO_MANY_NUMBERS)
        is_wanted = partial(could_name, names=_wanted(model))
        table = read_table(text, is_wanted) if isinstance(given, Path) else table_of(given)
        if not table.columns or not table.columns[0][1]:
            raise InputError("the table has no rows")
        if isinstance(model, StanText) and model.declarations("data"):
            return matched(table, model)
        return _as_it_is(table)
    except ModelError:
        raise
    except (InputError, csv.Error) as error:
        if isinstance(given, Path):
            raise ModelError(str(error), str(given)) from None
        raise ModelError(f"data: {error}") from None


def is_data_for(model: StanText | str, path: Path) -> bool:
    """Whether a table holds this model's data, and not its draws."""
    with suppress(OSError, InputError, csv.Error):
        if is_table(path):
            with path.open("rb") as file:
                head = file.read(_HEAD)
            whole_lines = head if b"\0" in head else head[: head.rfind(b"\n") + 1] or head
            is_wanted = partial(could_name, names=_wanted(model))
            headings = header_of(decoded(whole_lines, path.name), is_wanted)[1].headings
            is_drawn = "lp__" in headings or {"chain", "draw"} <= {it.lower() for it in headings}
            return not is_drawn and any(map(is_wanted, headings))
    return False


def _wanted(model: StanText | str) -> set[str]:
    """What a Stan program declares, or a Python file asks for as `data["y"]`."""
    if isinstance(model, StanText):
        return model.data_names()
    with suppress(SyntaxError, ValueError, RecursionError):
        return {
            str(node.slice.value)
            for node in ast.walk(ast.parse(model))
            if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant)
            if isinstance(node.value, ast.Name) and node.value.id == "data"
        }
    return set()


def _as_it_is(table: Table) -> Matched:
    """With no declarations to go by, a column is numbers if it can be, and otherwise text."""
    values: dict[str, object] = {}
    notices = []
    for name, cells in (it for it in table.columns if it[0]):
        if name in values:
            raise InputError(f"more than one column is called {name:.60}")
        numbers = [it for cell in cells if (it := number(cell, table.decimal_comma)) is not None]
        if len(numbers) < len(cells):
            values[name] = [*cells]
            continue
        if gaps := [row for row, it in enumerate(numbers) if math.isnan(it)]:
            notices.append(f"{name:.60} has gaps, first in {table.place(gaps[0])}. They are NaN.")
        is_whole = all(it.is_integer() and abs(it) < 2**53 for it in numbers)
        values[name] = [int(it) if is_whole else it for it in numbers]
    return Matched(values, {}, notices)
