"""A table as a Stan program's data. What is worked out here is then checked like any other data."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from samplers.errors import InputError
from sim.coordinates import Axis
from sim.models.stan.columns import Column, are_labels, columns_for, labels_in, some
from sim.models.stan.dimensions import is_ordinal, size_indexed_by, solved
from sim.models.stan.sizes import whole
from sim.models.stan.text import StanText
from sim.models.stan.tree import Declaration, Expression
from sim.tables.columns import Table
from sim.tables.layout import number

_WANTED = ("holds its one value", "is called {0}", "is called {0}[1], then {0}[2] and so on")


class Matched(NamedTuple):
    values: dict[str, object]
    labels: dict[str, Axis]  # by the size that counts them
    notices: list[str]


def matched(table: Table, text: StanText) -> Matched:
    """Messages leave it to the caller to name the file."""
    return _Matching(table, text).result()


class _Matching:
    def __init__(self, table: Table, text: StanText) -> None:
        self._table, self._text = table, text
        self._declared = declared = {each.name: each for each in text.declarations("data")}
        self._columns = {
            n: own for n, it in declared.items() if (own := columns_for(it, table, declared))
        }
        self._rows = max((len(own[0].cells) for own in self._columns.values()), default=0)
        self._values: dict[str, object] = {}
        self._labels: dict[str, Axis] = {}
        self._notices: list[str] = []
        self._settled_by: dict[str, str] = {}  # each size that was worked out, and from what
        self._indices: dict[str, list[str]] = {}  # by size: the variables that count up to it
        self._numbered: dict[str, Sequence[float]] = {}  # what was labels

    def result(self) -> Matched:
        arrays = [each for each in self._declared.values() if each.type.shape]
        self._refuse_missing(arrays)
        self._refuse_short(arrays)
        for name, (column, *_) in self._columns.items():
            if not self._declared[name].type.shape:
                self._values[name] = column.scalar()
            elif column.heading != name:
                shown = some([it.heading for it in self._columns[name]])
                self._notices.append(f"{name} is taken from {shown}.")
        for each in arrays:
            if each.type.kind == "int" and len(each.type.shape) == 1:
                self._note_index(each)
        for size, names in self._indices.items():
            self._count_groups(size, names)
        for each in sorted(arrays, key=lambda it: -len(self._columns[it.name][0].cells)):
            self._array(each)
        self._refuse_missing(self._declared.values())
        if sizes := [f"{n} = {self._values[n]:,}, {why}" for n, why in self._settled_by.items()]:
            self._notices.insert(0, f"Sizes from the table: {'; '.join(sizes)}.")
        used = {it.heading for own in self._columns.values() for it in own}
        if unused := [name for name, _ in self._table.columns if name and name not in used]:
            self._notices.append(f"Not declared, so left out: {some(unused)}.")
        return Matched({n: self._values[n] for n in self._declared}, self._labels, self._notices)

    def _refuse_missing(self, wanted: Iterable[Declaration]) -> None:
        if lost := [it for it in wanted if it.name not in {*self._columns, *self._values}]:
            how = _WANTED[len(lost[0].type.shape)].format(lost[0].name)
            raise InputError(
                f"no column gives {some([it.name for it in lost])}, which the model declares. Add "
                f"one that {how}. The table has {some([n for n, _ in self._table.columns if n])}"
            )

    def _refuse_short(self, arrays: list[Declaration]) -> None:
        """Where every array stops short of a row that has numbers, they have a gap there."""
        if arrays and not any(it.type.shape[0].names() <= self._columns.keys() for it in arrays):
            later = (cells[self._rows] for _, cells in self._table.columns if cells[self._rows :])
            if any(cell and number(cell, self._table.decimal_comma) is not None for cell in later):
                raise self._columns[arrays[0].name][0].gap(self._rows)

    def _note_index(self, each: Declaration) -> None:
        """Labels that count up to no size are numbered alone: from 0, if they are a pair."""
        if size := size_indexed_by(each, self._text):
            self._indices.setdefault(size, []).append(each.name)
            return
        limits = {side: whole(limit, self._values) for side, limit in each.type.limits.items()}
        low, high = limits.get("lower", 1), limits.get("upper")
        if (low == 1 or (low, high) == (0, 1)) and are_labels(self._columns[each.name]):
            assert low is not None
            self._number([each.name], low, None if high is None else high - low + 1)

    def _count_groups(self, size: str, names: list[str]) -> None:
        """Variables that count up to one size share their labels, as home and away teams do."""
        columns, given = [self._columns[name][0] for name in names], self._values.get(size)
        if not are_labels(columns):
            codes = sorted({code for column in columns for code in column.numbers()})
            shorter = [n for n, own in self._columns.items() if len(own[0].cells) < self._rows]
            is_counted = any(
                size in it.names() for n in shorter for it in self._declared[n].type.shape[:1]
            )
            if fraction := next((code for code in codes if not isinstance(code, int)), None):
                raise InputError(f"{names[0]} holds {fraction}, but is declared as whole numbers")
            if given is not None or is_counted:
                return
            if codes[0] >= 1 and codes[-1] <= max(self._rows, len(codes)):
                if lost := next((at for at, code in enumerate(codes, 1) if at != code), 0):
                    raise InputError(
                        f"{names[0]} goes up to {codes[-1]:,} but is never {lost:,}, so {size} is "
                        f"unclear. Add a column {size} that holds it, or number {names[0]} in full"
                    )
                self._values[size], self._settled_by[size] = len(codes), f"the highest {names[0]}"
                return
            for name, column in zip(names, columns, strict=True):  # they are labels, such as years
                self._columns[name] = [column._replace(cells=[*map(str, column.numbers())])]
        labels = self._number(names, 1, given if isinstance(given, int) else None)
        self._label(size, Axis(names[0], tuple(labels)))
        if given is None:
            self._values[size], self._settled_by[size] = len(labels), f"the labels of {names[0]}"

    def _number(self, names: list[str], first: int, count: int | None) -> list[str]:
        columns, both = [self._columns[name][0] for name in names], " and ".join(names)
        labels = labels_in(columns, any(is_ordinal(name, self._text) for name in names))
        if count not in (None, len(labels)):
            raise InputError(
                f"{both} should have {count:,} labels, not {len(labels):,}: {some(labels)}"
            )
        numbers = {label: at for at, label in enumerate(labels, first)}
        for name, column in zip(names, columns, strict=True):
            self._numbered[name] = [numbers[cell] for cell in column.cells]
        shown = some([f"{label:.30} = {at}" for label, at in numbers.items()])
        self._notices.append(f"The labels of {both} are numbered: {shown}.")
        return labels

    def _label(self, size: str, axis: Axis) -> None:
        if (other := self._labels.setdefault(size, axis)).labels != axis.labels:
            one, two = (some([*map(str, each.labels)]) for each in (other, axis))
            raise InputError(f"{size} counts both {one}, and {two}. Put them in one order")

    def _own(self, name: str) -> Sequence[float]:
        return self._numbered.get(name) or self._columns[name][0].numbers()

    def _array(self, each: Declaration) -> None:
        name, shape, columns = each.name, each.type.shape, self._columns[each.name]
        rows: Sequence[object]
        if len(shape) == 1:
            rows = self._own(name)
        else:
            rows = [*zip(*(column.numbers() for column in columns), strict=True)]
            self._settle(shape[1], len(columns), f"the columns of {name}", None)
            if columns[0].label and shape[1].bare.kind == "name":
                self._label(shape[1].bare.word, Axis("", tuple(it.label for it in columns)))
        size = shape[0].bare.word
        if size in self._indices and (len(rows) == self._rows or size in self._labels):
            rows = self._by_group(name, size, rows)
        self._settle(shape[0], len(rows), f"the rows of {name}", columns[0])
        self._values[name] = rows

    def _by_group(self, name: str, size: str, rows: Sequence[object]) -> Sequence[object]:
        """A value for each group, from a column that repeats it on each of the group's rows."""
        readings, count = {}, self._values.get(size)
        for index in self._indices[size]:
            groups = self._own(index)
            found = dict(zip(groups, rows, strict=False))
            is_whole = len(found) == count and found.keys() == {*range(1, len(found) + 1)}
            if is_whole and [found.get(group) for group in groups] == [*rows]:
                readings[index] = tuple(found[group] for group in sorted(found))
        if len(rows) == count and not readings and size not in self._labels:
            return rows  # a list in the groups' own order
        if len(set(readings.values())) != 1:
            index = " or ".join(self._indices[size])
            raise InputError(f"{name} should have one value for each {index}, on each of its rows")
        index, values = readings.popitem()
        self._notices.append(f"{name} is taken once for each {index}.")
        return values

    def _settle(self, size: Expression, count: int, why: str, column: Column | None) -> None:
        """The longest columns come first, so one that stops short of its size has a gap."""
        if (known := whole(size, self._values)) is None:
            if found := solved(size, count, self._values):
                self._values[found[0]], self._settled_by[found[0]] = found[1], why
        elif column and count < known <= self._rows:
            raise column.gap(count)
