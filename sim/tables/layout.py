"""How a text table is laid out, as its first lines show: its separator, decimals and header."""

import csv
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

SHOWN = 30  # lines, which are enough to show a table's layout
COMMENT = re.compile(r'\s*"?#(?!N/A|[A-Z/0]+[!?])')  # but not a spreadsheet's error
NOT_A_ROW = re.compile(r'[\s,;"\0\x1a]*$|```|"?sep=.|[\s:|]*--[-\s:|]*$')
SEPARATORS = ("\t", ";", "|", " ", ",")  # a space stands for any run of blanks
_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(
    ("", "na", "n/a", "#n/a", "<na>", "null", "none", "missing", "-nan(ind)", "nan(ind)"), math.nan
)
_DECIMAL_COMMA = re.compile(r"[-+−]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_SAMPLED = 1000  # characters, or cells, that are enough to show what a line is


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal_comma: bool
    headings: tuple[str, ...]  # one for each cell of a row; none if the table has no header
    width: int
    skipped: int  # lines before the first row


def number(cell: str, decimal_comma: bool = False) -> float | None:
    """NaN for a missing value, and None for text."""
    text = cell.strip().strip('"').replace("−", "-")
    if "_" in text or (decimal_comma and "." in text):
        return None
    try:
        return float(text.replace(",", ".") if decimal_comma else text)
    except ValueError:
        return _WORDS.get(text.lower())


def cells(line: str, separator: str) -> list[str]:
    line = line.strip().replace("\t", " ") if separator == " " else line
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in row]


def find_layout(lines: Sequence[str], comment: str, separators: Sequence[str] = ()) -> Layout:
    """`comment` is the last one before these lines, which is where NumPy puts a header. With
    `separators`, the first line is known to be the header, parted by one of them."""
    separator = max(separators or SEPARATORS, key=lambda each: _numbers_in(lines, each))
    if not _numbers_in(lines, separator):
        separator = max((separators or SEPARATORS)[::-1], key=lines[0].count)
    elif _is_one_column_with_commas(lines):
        separator = ";"
    rows = [cells(line, separator) for line in lines]
    wordiness = [sum(map(_is_word, row[:_SAMPLED])) for row in rows]
    at = 0 if separators else wordiness.index(max(wordiness))
    if at and len(rows[at - 1]) == len(rows[at]) and wordiness[at - 1] >= max(wordiness[at] - 1, 2):
        at -= 1  # the wordier line holds units, and is refused as a row
    if wordiness[at] and not (at and _numbers_in(lines[:1], separator) == len(rows[0])):
        header, skipped = _rejoined(rows[at], separator), at + 1
    elif _counts_columns(rows[0]):
        header, skipped = [cell and f"x[{int(cell) + 1}]" for cell in rows[0]], 1
    else:
        header, skipped = _rejoined(cells(comment.lstrip("# "), separator), separator), 0
        header = header if len(header) == len(rows[0]) else []
    body = rows[skipped:]
    width = len(body[0]) if body else len(header)
    is_wider = header and len(header) == width - 1 and body[0][-1]
    if is_wider and _names_rows(lines[skipped:], body, separator):
        header = ["", *header]  # R's write.table gives its row names no heading
    while len(header) > width and not header[-1]:
        header.pop()
    if header and body and not any(body[0][len(header) :]):
        header += [""] * (width - len(header))
    comma = _has_decimal_commas([cell for row in body for cell in row[:_SAMPLED]], separator)
    return Layout(separator, comma, tuple(header), len(header) or width, skipped)


def _is_word(cell: str) -> bool:
    return number(cell) is None and not _DECIMAL_COMMA.fullmatch(cell)


def _numbers_in(lines: Sequence[str], separator: str) -> int:
    found = (cell for line in lines for cell in cells(line[:_SAMPLED], separator))
    return sum(bool(cell) and not _is_word(cell) for cell in found)


def _counts_columns(row: list[str]) -> bool:
    """pandas heads an array's columns 0, 1, 2 and so on."""
    named = row if row[0] else row[1:]
    return len(row) > 1 and named == [str(index) for index in range(len(named))]


def _is_one_column_with_commas(lines: Sequence[str]) -> bool:
    name, *body = (line.strip() for line in lines)
    if "," in name or not _is_word(name) or _names_rows(body, [x.split(",") for x in body], ","):
        return False
    is_numeric = all(number(cell, decimal_comma=True) is not None for cell in body)
    return is_numeric and _has_decimal_commas(body, ",")


def _names_rows(lines: Sequence[str], body: list[list[str]], separator: str) -> bool:
    """Before a comma, a whole number may be only the first half of a cell."""
    firsts = [row[0] for row in body]
    is_index = all(map(str.isdecimal, firsts)) and len(set(firsts)) == len(firsts)
    counts = is_index and (separator != "," or firsts == [str(n + 1) for n in range(len(body))])
    return (counts and min(map(len, body), default=2) > 1) or all(
        line.startswith('"') for line in lines
    )


def _rejoined(header: list[str], separator: str) -> list[str]:
    """`Z[2,3]` is one name, even without quotes."""
    names: list[str] = []
    for cell in header:
        if names and names[-1].count("[") > names[-1].count("]"):
            names[-1] += separator + cell
        else:
            names.append(cell)
    return names


def _has_decimal_commas(sample: list[str], separator: str) -> bool:
    """1,250 alone shows it only between semicolons, and nothing does beside a decimal point."""
    commas = filter(_DECIMAL_COMMA.fullmatch, sample)
    shown = any(separator == ";" or not _THOUSANDS.fullmatch(cell) for cell in commas)
    return shown and not any("." in cell and number(cell) is not None for cell in sample)
