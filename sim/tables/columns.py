"""A table's cells by column, for a reader that wants some of the columns by their names."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Mapping
from itertools import islice
from typing import NamedTuple

from samplers.errors import InputError
from sim.tables.layout import COMMENT, NOT_A_ROW, SEPARATORS, SHOWN, Layout, cells, find_layout

_POINTED, _THOUSANDS = re.compile(r"-?\d*\.\d+"), re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_TOTAL = re.compile(r"(grand )?totals?|sum|summe|gesamt|mean|average", re.IGNORECASE)


class Table(NamedTuple):
    columns: list[tuple[str, list[str]]]  # each under its heading, which may be empty or repeat
    place: Callable[[int], str]  # of a row, for a message
    decimal_comma: bool = False
    orders: Mapping[str, list[str]] = {}  # of the labels in a column, where it has one


def tidied(cell: str) -> str:
    """Labels that look alike are alike, whatever their blanks and however accents were typed."""
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def header_of(text: str, is_wanted: Callable[[str], bool]) -> tuple[int, Layout]:
    """The line that names most of what is wanted, counted from 0, and the layout from there on."""
    numbered = enumerate(line.rstrip("\n") for line in io.StringIO(text, newline=None))
    lines = list(islice((it for it in numbered if not NOT_A_ROW.match(it[1])), 4 * SHOWN))
    plain = [it for it in lines if not COMMENT.match(it[1])]
    if not plain:
        return 0, Layout(",", False, (), 0, 0)
    hits = {
        (at, each): len(set(filter(is_wanted, cells(line, each))))
        for at, (_, line) in enumerate(plain[:SHOWN])
        for each in SEPARATORS
    }
    if not (most := max(hits.values())):
        layout = find_layout([line for _, line in plain[:SHOWN]], "")
        return plain[max(layout.skipped - 1, 0)][0], layout
    # Names also stand between spaces in a title, and labels hold spaces.
    found = [key for key, count in hits.items() if count == most]
    found = [(at, each) for at, each in found if each != " "] or found
    first = found[0][0]
    separators = [each for at, each in found if at == first]
    return plain[first][0], find_layout([line for _, line in plain[first:]][:SHOWN], "", separators)


def read_table(text: str, is_wanted: Callable[[str], bool]) -> Table:
    """Messages leave it to the caller to name the file."""
    first, layout = header_of(text, is_wanted)
    headings, separator = layout.headings, layout.separator
    if not headings:
        raise InputError("the table needs a first line of names")
    lines = io.StringIO(text, newline=None).readlines()[first + 1 :]
    width, rows, places, skipped = len(headings), list[list[str]](), list[int](), list[int]()

    def parted(line: str) -> str:
        if COMMENT.match(line) and (width == 1 or len(cells(line, separator)) != width):
            return "\n"
        return line.strip().replace("\t", " ") + "\n" if separator == " " else line

    reader = csv.reader(map(parted, lines), delimiter=separator, skipinitialspace=True)
    for found in reader:
        row, line = [*map(tidied, found)], first + 1 + reader.line_num
        if not any(row) or NOT_A_ROW.match(separator.join(row)):
            skipped += [] if COMMENT.match(lines[reader.line_num - 1]) else [line]
            continue
        if any(row[width:]) or (separator == " " and len(row) < width):
            raise InputError(
                f"line {line:,} has {len(row):,} cells, and there are {width:,} names. Quote a "
                "cell that holds the separator"
            )
        if tuple(row[:width]) != headings:  # they come again where files were joined
            rows.append(row[:width] + [""] * (width - len(row)))
            places.append(line)
    if not rows:
        raise InputError("the table has no rows")
    within = [line for line in skipped if places[0] < line < places[-1]]
    if width == 1 and 0 < len(within) < len(rows) - 1:
        raise InputError(f"line {within[0]:,} is empty, which may be a gap in {headings[0]:.60}")
    columns = list(zip(headings, map(list, zip(*rows, strict=True)), strict=True))
    for _, column in columns:
        if _TOTAL.fullmatch(column[-1].rstrip(":")) and column.count(column[-1]) == 1:
            raise InputError(f"line {places[-1]:,} looks like a total, and not data. Delete it")
    pointed = [
        cell for name, own in columns if is_wanted(name) for cell in own if _POINTED.fullmatch(cell)
    ]
    if separator == ";" and pointed and all(map(_THOUSANDS.fullmatch, pointed)):
        raise InputError(
            f"the point in {pointed[0]} may mark decimals or thousands. Use a decimal comma, "
            "and no thousands separator"
        )
    return Table(columns, lambda row: f"line {places[row]:,}", layout.decimal_comma)
