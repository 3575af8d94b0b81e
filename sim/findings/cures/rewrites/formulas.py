"""A short formula, in a program's own data and parameters, that gives some measured numbers."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

import numpy as np
from numpy.typing import NDArray

from samplers.core.records import Array
from sim.findings.cures.text.code import Unfit, atom, factor, minus, plus, times
from sim.findings.cures.text.draft import Draft

_ALIKE = 1e-9  # relative; with a million formulas to choose from, a chance match is then rare
_MOST_TERMS = 150

Mask = NDArray[np.bool]
Terms = dict[str, Array]  # each with its value at a few points


def is_alike(first: Array, second: Array) -> Mask:
    return np.asarray(np.isclose(first, second, rtol=_ALIKE, atol=1e-12).all(axis=-1))


def data_of(draft: Draft) -> dict[str, Array]:
    """The data and transformed data, as the runtime has them; matrices at most."""
    found = {}
    for name, declared in draft.constants.items():
        with suppress(Unfit):
            values = draft.value_of(name if declared.type.shape else f"[{name}]")
            found[name] = values if declared.type.shape else values[0]
    return found


def terms_for(draft: Draft, data: dict[str, Array], values: dict[str, Array], count: int) -> Terms:
    """`values` are those of the parameters that a formula may use, at `count` points."""
    terms: dict[str, Array | float] = {"0": 0.0, "1": 1.0}
    literals = (code for _, code in draft.expressions() if code.kind == "number")
    terms |= {it.word: float(it.word) for it in literals if it.word[-1] != "i"}
    terms |= {name: each for name, each in values.items() if each.ndim == 1}
    terms |= {name: each for name, each in data.items() if not np.ndim(each)}
    for name, each in data.items():
        if np.ndim(each):
            is_nested = each.ndim > 1 and draft.constants[name].type.array
            whole = f"to_matrix({name})" if is_nested else name
            terms |= {f"min({whole})": each.min(), f"max({whole})": each.max()}
    for name, each in values.items():
        if each.ndim == 2:
            terms |= {f"{it.__name__}({name})": it(each, axis=1) for it in (np.min, np.max, np.sum)}
    terms |= {"pi()": np.pi, "2": 2.0}
    for (name, own), (other, column) in product(values.items(), data.items()):
        kind = draft.constants[other].type
        if np.ndim(column) == own.ndim and (own.ndim == 1 or column.shape[1] == own.shape[1]):
            spread = np.outer(own, column) if own.ndim == 1 else own @ column.T
            vector = other if kind.kind == "vector" else f"to_vector({other})"
            code = f"{name} * {vector}" if own.ndim == 1 else f"{other} * {name}"
            terms |= {f"min({code})": spread.min(axis=1), f"max({code})": spread.max(axis=1)}
    for name, each in values.items():
        if each.ndim == 1:
            terms |= {f"abs({name})": np.abs(each), f"square({name})": each**2}
    distinct: Terms = {}
    for code, value in terms.items():
        value = np.broadcast_to(value, count)
        if len(distinct) < _MOST_TERMS and (code[-1] == ")" or not _has(distinct, value)):
            distinct[code] = value
    return distinct


def _has(terms: Terms, value: Array) -> bool:
    return any(is_alike(each, value) for each in terms.values())


def formula_for(wanted: Array, terms: Terms, is_thorough: bool) -> str:
    """The shortest, of up to two terms or, slowly, three; empty if there is none."""
    codes, table = list(terms), np.array(list(terms.values()))
    codes, table = [*codes, *(f"-{atom(it)}" for it in codes)], np.vstack([table, -table])
    if len(hits := np.flatnonzero(is_alike(table, wanted))):
        return codes[hits[0]]
    found = list(_pairs(wanted, codes, table))
    if is_thorough and not found:
        for code, value in terms.items():
            for rest, form in _undone(wanted, value, code):
                found += [form.format(atom(each)) for each in _pairs(rest, codes, table)]
    return min(found, key=len, default="")


def _undone(wanted: Array, value: Array, code: str) -> Iterator[tuple[Array, str]]:
    """What must be joined to this term, and how."""
    yield wanted - value, f"{factor(code)} + {{}}"
    yield wanted + value, f"{{}} - {factor(code)}"
    if np.abs(value).min() > 0:
        yield wanted / value, f"{factor(code)} * {{}}"
        yield wanted * value, f"{{}} / {atom(code)}"
        yield value / wanted, f"{factor(code)} / {{}}"


def _pairs(wanted: Array, codes: list[str], table: Array) -> Iterator[str]:
    order = np.argsort(table[:, 0])
    for rests, join in (
        (wanted - table, _sum),
        (wanted / table, times),
        (wanted * table, lambda first, second: times(second, first, "/")),
    ):
        low = rests[:, 0] - 2 * _ALIKE * np.abs(rests[:, 0])
        nearest = np.searchsorted(table[order, 0], low)
        for step in range(3):  # several terms may share a first value
            partners = order[np.minimum(nearest + step, len(order) - 1)]
            is_real = table.any(axis=1) & table[partners].any(axis=1)
            for at in np.flatnonzero(is_alike(table[partners], rests) & is_real):
                yield join(codes[at], codes[partners[at]])


def _sum(first: str, second: str) -> str:
    return minus(first, second[1:]) if second.startswith("-") else plus(first, second)
