"""Holds data to what a Stan program declares. The runtime alone would take a transposed matrix
without a word, and refuse much that R and Python ordinarily write."""

import json
import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from samplers.core.records import Array
from sim.models.data import Json
from sim.models.errors import MissingData, ModelError
from sim.models.source import Source
from sim.models.stan.runtime import Program, StanError
from sim.models.stan.sizes import check_count, whole
from sim.models.stan.text import StanText
from sim.models.stan.tree import Declaration

_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
_NAMES_SHOWN = 12


def conformed(source: Source, text: StanText) -> dict[str, Json]:
    """The declared variables alone, each as Stan wants it."""
    given, declared = source.values(), text.declarations("data")
    holder = Path(source.data_file).name or "the data"
    if missing := [each for each in declared if each.name not in given]:
        names, place = ", ".join(each.name for each in missing), text.place_of(missing[0].start)
        if source.data is None:
            usual = Path(source.file).with_suffix(".json").name
            cause = f"the model needs data ({names}), and none was given or found beside it"
            raise MissingData(f"{cause}. Name its JSON file, or save that as {usual}", *place)
        shown = [*given][:_NAMES_SHOWN] + (["…"] if len(given) > _NAMES_SHOWN else [])
        has = ", ".join(shown) or "nothing"
        raise ModelError(f"{holder} lacks {names}, which the model declares; it has {has}", *place)

    if not declared:  # or none that the grammar takes, and then Stan alone checks them
        return source.declared_values()

    data: dict[str, Json] = {}
    for each in declared:
        if (shape := _shape(each, text, data)) is None:
            break  # earlier data is at fault, and Stan will say how
        check_count(math.prod(filter(None, shape)), each, text)
        try:
            data[each.name] = _conformed(given[each.name], each, shape, text)
        except ValueError as error:
            cause = f"in {holder}, {each.name}{error}"
            raise ModelError(cause, *text.place_of(each.start)) from None
    return data


def _shape(each: Declaration, text: StanText, data: dict[str, Json]) -> tuple[int, ...] | None:
    """None if a size cannot be worked out."""
    sizes = []
    for size in each.type.shape:
        if (value := whole(size, data)) is None:
            written = text.text[size.start : size.end]
            try:
                Program(
                    f"{text.text[: each.start]}}} transformed data {{ reject({written}); }}", data
                )
            except StanError as answer:
                value = int(str(answer)) if str(answer).lstrip("-").isdecimal() else None
        if value is None:
            return None
        if value < 0:
            cause = f"{text.written(size)} is {value}, so it cannot be the size of {each.name}"
            raise ModelError(cause, *text.place_of(each.start))
        sizes.append(value)
    return tuple(sizes)


def _conformed(value: Json, each: Declaration, shape: tuple[int, ...], text: StanText) -> Json:
    numbers = _numbers(value)
    # R writes a number as a list of one, or the reverse, and a column as a matrix.
    is_same = [n for n in numbers.shape if n != 1] == [n for n in shape if n != 1]
    if not is_same and (numbers.size or math.prod(shape)):
        sizes = ", ".join(map(text.written, each.type.shape))
        written = f" ({sizes})" if sizes and not sizes.replace(", ", "").isdecimal() else ""
        hint = "; it looks transposed" if numbers.shape == shape[::-1] else ""
        found, wanted = _described(numbers.shape), _described(shape)
        raise ValueError(f" is {found}, but is declared as {wanted}{written}{hint}")
    numbers = numbers.reshape(shape)
    if each.type.kind == "int":
        is_whole = (numbers == np.round(numbers)) & (np.abs(numbers) < 2**31)
        if not is_whole.all():
            at = tuple(np.argwhere(~is_whole)[0])
            limit = " below 2³¹" if abs(numbers[at]) >= 2**31 else ""
            raise ValueError(f"{_index(at)} is {numbers[at]:.15g}, not a whole number{limit}")
        return numbers.astype(int).tolist()
    if np.isfinite(numbers).all():
        return numbers.tolist()
    spelled = np.vectorize(lambda x: _NOT_FINITE.get(str(x), float(x)), otypes=[object])
    return spelled(numbers).tolist()


def _numbers(value: Json) -> Array:
    with suppress(ValueError):
        if (quick := np.array(value)).dtype.kind in "biuf":
            return quick.astype(float)
    items = np.array(value, dtype=object)
    numbers = []
    for item in items.flat:
        try:
            numbers.append(float(item))
        except (TypeError, ValueError, OverflowError):
            if isinstance(item, list):
                raise ValueError(" has rows of different lengths") from None
            at = _index(np.unravel_index(len(numbers), items.shape))
            if item in (None, "NA", ""):
                raise ValueError(f"{at} is missing, and Stan's data cannot have gaps") from None
            shown = json.dumps(item, ensure_ascii=False)
            raise ValueError(f"{at} is {shown[:40]}, not a number or a list of them") from None
    return np.reshape(numbers, items.shape)


def _index(at: Sequence[int | np.integer]) -> str:
    return f"[{','.join(str(i + 1) for i in at)}]" if at else ""


def _described(shape: tuple[int, ...]) -> str:
    if len(shape) < 2:
        return f"a list of {shape[0]}" if shape else "one number"
    return " × ".join(map(str, shape))
