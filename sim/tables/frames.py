"""The columns of a data frame, such as pandas' or Polars'."""

from collections.abc import Collection, Hashable
from typing import Protocol, TypeGuard

from samplers.errors import InputError
from sim.tables.columns import Table, tidied

_MISSING = ("nan", "None", "<NA>", "NaT")


class Frame(Protocol):
    @property
    def columns(self) -> Collection[Hashable]: ...

    def __getitem__(self, name: Hashable, /) -> Collection[object]: ...


def is_frame(value: object) -> TypeGuard[Frame]:
    return hasattr(type(value), "columns")


def columns_of(frame: Frame) -> dict[str, Collection[object]]:
    """The named levels of pandas' index count as columns."""
    names = [str(name) for name in frame.columns]
    if len(set(names)) < len(names):
        twice = max(names, key=names.count)
        raise InputError(f"the data frame has more than one column for {twice:.60}")
    index = getattr(frame, "index", None)
    levels = {} if index is None else {str(n): index.get_level_values(n) for n in index.names if n}
    return levels | {str(name): frame[name] for name in frame.columns}


def table_of(frame: Frame) -> Table:
    """As if it had been saved with every digit, and with a categorical column's order."""

    def text(cell: object) -> str:
        shown = tidied(str(cell))
        return "" if shown in _MISSING and not isinstance(cell, str) else shown

    columns, orders = columns_of(frame), {}
    for name, column in columns.items():
        if (order := getattr(getattr(column, "dtype", None), "categories", None)) is not None:
            orders[name] = [*map(text, order)]
    cells = [(name.strip(), [*map(text, column)]) for name, column in columns.items()]
    return Table(cells, lambda row: f"row {row + 1:,}", False, orders)
