"""A text file's rows of numbers and its comments, read a block at a time and only once."""

import io
import math
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from samplers.core.records import Array
from samplers.errors import InputError
from samplers.text import decoded
from sim.draws.names import CHAINS, role
from sim.draws.parts import Tell, check_size
from sim.tables.layout import COMMENT, NOT_A_ROW, SHOWN, Layout, cells, find_layout, number

_BLOCK, _LONGEST_LINE, _MARK = 1 << 20, 1 << 26, 256
_HALF_A_NUMBER = re.compile(r"[-+]?([\d.,]+[eE][-+]?|\.)?")
GROUPED = re.compile(r"[-+]?\d+[.,\s][\d\s.,]*")  # such as 1,250.5
_MOST_LABELS, HEAD = 5000, 4096

Line = tuple[int, str]  # with its number in the file


def open_lines(path: Path, label: str) -> BinaryIO:
    """Bytes that can be cut at any line's end. Excel's "Unicode text" is recoded for that."""
    with path.open("rb") as file:
        head = file.read(HEAD)
    if b"\0" not in head:
        return path.open("rb")
    if "\0" in decoded(head, label):
        raise InputError(f"{label} is not a table: it is not text")
    return io.BytesIO(decoded(path.read_bytes(), label).encode())


class TextTable:
    """A cell of text is NaN, except in a column of chains, where each distinct text gets a negative
    number. Rows that have been read never change."""

    def __init__(self, path: Path, label: str) -> None:
        self.path, self.label = path, label
        self.layout: Layout | None = None
        self.comments: list[tuple[int, str]] = []  # each with the count of rows before it
        self.titles: list[str] = []  # lines above the header
        self.text: dict[int, Line] = {}  # each column's first cell that is not a number
        self.half_written = 0  # the number of a last line that stops short, and is left out
        self._header = ""
        self._labels: dict[int, dict[str, int]] = {}
        self._awkward: set[int] = set()  # the columns that NumPy cannot convert alone
        self._worded: set[int] = set()
        self._store, self._count = np.empty((0, 0)), 0
        self._offset, self._lines, self._mark = 0, 0, b""

    @property
    def rows(self) -> Array:
        return self._store[: self._count]

    def advance(self, tell: Tell, whole: bool) -> bool:
        """Read what is new, and say if there was any. Unless the file is known to be `whole`, a
        last line with no end is left for later."""
        began = self._offset
        with open_lines(self.path, self.label) as file:
            end, waiting = file.seek(0, io.SEEK_END), list[Line]()
            file.seek(began - len(self._mark))
            if file.read(len(self._mark)) != self._mark:
                raise InputError(f"{self.label} has been overwritten since it was opened")
            for block in self._blocks(file, end, whole):
                tell((self._offset - began) / (end - began))
                self._offset += len(block)
                self._mark = (self._mark + block[-_MARK:])[-_MARK:]
                waiting += self._without_comments(block, len(waiting))
                if self.layout is None and len(waiting) < SHOWN and self._offset < end:
                    continue
                self._add(waiting, file, end)
                waiting = []
            self._add(waiting, file, end)
        return self._offset > began

    def refusal(self, column: int) -> InputError:
        assert self.layout is not None
        line, cell = self.text[column]
        name = self.layout.headings[column] if self.layout.headings else ""
        cure = "Below one line of names, every cell should be a number"
        if GROUPED.fullmatch(cell):
            cure = "Use one decimal mark throughout, and no thousands separator"
        return InputError(
            f"{self.label}, line {line:,}: {cell!r:.40} in column {name or column + 1!s:.60} is "
            f"not a number. {cure}"
        )

    def _blocks(self, file: BinaryIO, end: int, whole: bool) -> Iterator[bytes]:
        rest = b""
        while more := file.read(min(_BLOCK, end - file.tell())):
            rest += more
            # A last \r may be half of a line's end.
            if cut := max(rest.rfind(b"\n"), rest.rfind(b"\r", 0, -1)) + 1:
                yield rest[:cut]
                rest = rest[cut:]
            elif len(rest) > _LONGEST_LINE:
                raise InputError(f"{self.label} is not a table: it has a line of over 64 MB")
        if rest and (whole or b"(Total)" in rest):
            yield rest

    def _without_comments(self, block: bytes, waiting: int) -> list[Line]:
        kept: list[Line] = []
        for ended in io.StringIO(decoded(block, self.label), newline=None):
            self._lines += 1
            line = ended.rstrip("\n")
            if COMMENT.match(line):
                self.comments.append((self._count + waiting + len(kept), line.strip().strip('"')))
            elif not NOT_A_ROW.match(line):
                kept.append((self._lines, line))
        return kept

    def _add(self, lines: list[Line], file: BinaryIO, end: int) -> None:
        if lines and self.layout is None:
            lines = self._below_header(lines)
        if lines and self._stops_short(lines[-1]):
            self.half_written = lines.pop()[0]
        if again := [line for line, text in lines if text == self._header]:
            if not self._labels:
                raise InputError(
                    f"{self.label}, line {again[0]:,}: the names come again, as if files had been "
                    "joined. Open those files together, or add a column called chain"
                )
            lines = [each for each in lines if each[1] != self._header]
        if not lines:
            return
        rows = self._parsed(lines)
        needed, width = self._count + len(rows), rows.shape[1]
        if needed > len(self._store):
            needed += self._lines_ahead(file, end, needed, width)
            # The first reading fits exactly. A file that has grown since will grow again.
            grown = np.empty((max(needed, 3 * len(self._store) // 2), width))
            grown[: self._count] = self.rows
            self._store = grown
        self._store[self._count : self._count + len(rows)] = rows
        self._count += len(rows)

    def _stops_short(self, line: Line) -> bool:
        """Whether the file ends in the middle of this row."""
        assert self.layout is not None
        if line[0] != self._lines or self._mark.endswith((b"\n", b"\r")):
            return False
        found = cells(line[1], self.layout.separator)
        is_cut = bool(found[-1] and _HALF_A_NUMBER.fullmatch(found[-1]))
        return is_cut or len(found) < self.layout.width

    def _lines_ahead(self, file: BinaryIO, end: int, rows: int, width: int) -> int:
        """Counting them costs little, and spares a second copy of the numbers."""
        place, ahead = file.tell(), 1
        file.seek(self._offset)
        while block := file.read(min(_BLOCK, end - file.tell())):
            ahead += block.count(b"\n") or block.count(b"\r")
            check_size(self.label, rows + ahead, width)
        file.seek(place)
        return ahead

    def _below_header(self, lines: list[Line]) -> list[Line]:
        above = [text for before, text in self.comments if not before]
        shown = [text for _, text in lines[:SHOWN]]
        self.layout = layout = find_layout(shown, above[-1] if above else "")
        check_size(self.label, 0, layout.width)
        self.titles = shown[: max(layout.skipped - 1, 0)]
        self._header = shown[layout.skipped - 1] if layout.skipped else ""
        self.comments = [(max(at - layout.skipped, 0), text) for at, text in self.comments]
        self._store = np.empty((0, layout.width))
        for column, heading in enumerate(layout.headings):
            if role(heading) in CHAINS:
                self._labels[column] = {}
        if layout.decimal_comma:
            self._awkward = set(range(layout.width))
        return lines[layout.skipped :]

    def _parsed(self, lines: list[Line]) -> Array:
        assert self.layout is not None
        separator, width = self.layout.separator, self.layout.width
        for columns in (sorted(self._awkward), range(width)):
            try:
                rows = np.loadtxt(
                    [text for _, text in lines],
                    delimiter=None if separator == " " else separator,
                    quotechar='"',
                    comments=None,
                    converters={column: partial(self._convert, column) for column in columns},
                    ndmin=2,
                )
            except ValueError:
                continue
            if rows.shape == (len(lines), width):
                self._locate_text(lines)
                return rows
        counts = ((line, len(cells(text, separator))) for line, text in lines)
        for line, count in counts:
            if count != width:
                raise InputError(
                    f"{self.label}, line {line:,}: expected {width:,} cells, as in its first line, "
                    f"but found {count:,}. Is it a table of draws, with no commas in its numbers?"
                )
        raise InputError(f"{self.label} has a stray quote in lines {lines[0][0]} to {lines[-1][0]}")

    def _convert(self, column: int, cell: str) -> float:
        assert self.layout is not None
        if not self.layout.decimal_comma and "_" not in cell:
            try:
                return float(cell)
            except ValueError:
                pass
        self._awkward.add(column)
        if (value := number(cell, self.layout.decimal_comma)) is not None:
            return value
        labels = self._labels.get(column)
        if labels is not None and len(labels) < _MOST_LABELS:
            return labels.setdefault(cell.strip(), len(labels) - _MOST_LABELS)
        self._worded.add(column)
        return math.nan

    def _locate_text(self, lines: list[Line]) -> None:
        assert self.layout is not None
        for line, text in lines:
            if not (new := self._worded - self.text.keys()):
                return
            for column, cell in enumerate(cells(text, self.layout.separator)):
                if column in new and number(cell, self.layout.decimal_comma) is None:
                    self.text[column] = line, cell
