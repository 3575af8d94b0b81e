"""The columns of a table that hold one of a Stan program's variables, and their cells."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from samplers.errors import InputError
from samplers.formatting import listed
from sim.models.stan.tree import Declaration
from sim.tables.columns import Table
from sim.tables.layout import number

some = partial(listed, most=6)  # of the labels or columns, in a message
_PART = re.compile(r"(.+?)(?:\[([^\[\]]+)\]|[._ ]?(\d{1,9}))")  # X[age], X.1, X_1 or X1
_WORD = re.compile(r"[^\d\s.,'’%$€£()+−-]")


class Column(NamedTuple):
    table: Table
    heading: str
    cells: list[str]  # without the blanks at its foot
    label: str = ""  # of a matrix's column, if its heading has one

    def parsed(self) -> list[float | None]:
        """None for text."""
        values = [number(cell, self.table.decimal_comma) for cell in self.cells]
        for row, value in enumerate(values):
            if value is not None and math.isnan(value):
                raise self.gap(row)
        return values

    def gap(self, row: int) -> InputError:
        cell = f" ({self.cells[row]})" if any(self.cells[row : row + 1]) else ""
        return InputError(
            f"{self.heading:.60} is missing in {self.table.place(row)}{cell}, and Stan's data "
            "cannot have gaps. Fill it, or delete that row"
        )

    def numbers(self) -> list[float]:
        if None in (values := self.parsed()):
            row = values.index(None)
            raise InputError(
                f"{self.heading:.60} is {self.cells[row]!r:.40} in {self.table.place(row)}, "
                "which is not a number. Use one decimal mark, and no units or thousands separator. "
                "Labels need a declaration such as array[N] int<lower=1, upper=J>"
            )
        return [int(it) if it.is_integer() else it for it in values if it is not None]

    def scalar(self) -> float:
        first, *rest = self.numbers()
        if row := next((at for at, value in enumerate(rest, 1) if value != first), 0):
            raise InputError(
                f"{self.heading:.60} is declared as one number, but is {first} at first and "
                f"{rest[row - 1]} in {self.table.place(row)}"
            )
        return first


def could_name(heading: str, names: Collection[str]) -> bool:
    """Whether a column with this heading may hold one of these variables, or a part of it."""
    part = _PART.fullmatch(heading)
    return _folded(heading) in map(_folded, names) or bool(part and part[1] in names)


def columns_for(
    each: Declaration, table: Table, declared: Mapping[str, Declaration]
) -> list[Column]:
    """An array's heading may differ in case or spacing, if it then fits no other array."""
    name, rank = each.name, len(each.type.shape)
    if rank > 2:
        raise InputError(f"{name} has {rank} indices, which a table cannot hold. Use JSON")
    columns = [Column(table, *it) for it in table.columns]
    free = [it for it in columns if it.heading not in declared]
    found = [it for it in columns if it.heading == name]
    alike = [n for n, it in declared.items() if it.type.shape and _folded(n) == _folded(name)]
    parts = _parts(name, free) if rank == 2 else []
    if not (found or parts) and alike == [name]:
        found = [it for it in free if _folded(it.heading) == _folded(name)]
    if len(found) + bool(parts) > 1:
        shown = some([it.heading for it in found + parts])
        raise InputError(f"more than one column could be {name}: {shown}")
    found += parts
    end = max((at + 1 for it in found for at, cell in enumerate(it.cells) if cell), default=1)
    return [it._replace(cells=it.cells[:end]) for it in found]


def _parts(name: str, columns: list[Column]) -> list[Column]:
    keyed = [
        (part[2] or part[3], it)
        for it in columns
        if (part := _PART.fullmatch(it.heading)) and part[1] == name
    ]
    if not all(key.isdecimal() for key, _ in keyed):
        is_whole, parts = len(dict(keyed)) == len(keyed), [it._replace(label=k) for k, it in keyed]
    else:
        places = sorted(int(key) for key, _ in keyed)
        is_whole = places in ([*range(len(places))], [*range(1, len(places) + 1)])
        parts = [it for _, it in sorted(keyed, key=lambda each: int(each[0]))]
    if not is_whole:
        shown = some([it.heading for it in parts])
        raise InputError(f"the columns of {name} skip or repeat one: {shown}")
    return parts


def are_labels(columns: Sequence[Column]) -> bool:
    """A few words among numbers are mistakes, and so are numbers with signs or separators."""
    cells = {cell: it for c in columns for cell, it in zip(c.cells, c.parsed(), strict=True)}
    return 2 * sum(it is None and bool(_WORD.search(cell)) for cell, it in cells.items()) > len(
        cells
    )


def labels_in(columns: Sequence[Column], is_ordinal: bool) -> list[str]:
    """In a categorical column's own order, or else sorted, whatever the order of the rows."""
    seen, heading = {cell for column in columns for cell in column.cells}, columns[0].heading
    order = columns[0].table.orders.get(heading, [])
    if seen <= set(order):
        return order if is_ordinal else [label for label in order if label in seen]
    labels, spellings = sorted(sorted(seen), key=_naturally), dict[str, str]()
    if is_ordinal:
        raise InputError(
            f"{heading:.60} is ordinal, and its labels ({some(labels)}) do not tell their order. "
            "Number them from 1"
        )
    for label in labels:
        if (other := spellings.setdefault(label.casefold(), label)) != label:
            raise InputError(
                f"{heading:.60} has both {other!r:.40} and {label!r:.40}. Spell them alike if they "
                "are one label, and further apart if they are two"
            )
    return labels


def _folded(name: str) -> str:
    return re.sub(r"[\s._-]+", "_", name.casefold())


def _naturally(label: str) -> list[str | int]:
    """School 2 comes before School 10."""
    parts = re.split(r"(\d{1,30})", label.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)]
