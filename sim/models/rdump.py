"""Data in R's dump format, as `stan_rdump` writes it. It is parsed, and never run."""

import math
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from lark import Lark, Token, Transformer, v_args
from lark.exceptions import UnexpectedInput, VisitError

from sim.models.errors import MAX_NUMBERS, TOO_MANY_NUMBERS, ModelError

# A list is one token, since a token for each of millions of numbers would take gigabytes.
_GRAMMAR = r"""
start: entry*
entry: NAME ("<-" | "=") value ";"?
?value: flat | "structure" "(" flat "," (".Dim" | "dim") "=" flat ")" -> shaped
?flat: NUMBER -> number
    | NUMBER ":" NUMBER -> run
    | LIST -> numbers
    | ("integer" | "numeric" | "double") "(" "0" ")" -> nothing
NAME: /["'`]?[A-Za-z][\w.]*["'`]?/
LIST: /c\s*\([^()]*\)/
NUMBER: /[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?L?|Inf|NaN|NA|TRUE|FALSE)/
%ignore /\s+/
"""
_Value = float | list[Any] | None  # the lists of an array are nested
Entries = Sequence[tuple[str, _Value]]
_WORDS = {"NA": None, "TRUE": 1, "FALSE": 0}
_NOT_A_DUMP = "not R's dump format, which has only numbers, as in y <- c(0.5, 1.2)"


@v_args(inline=True)
class _Values(Transformer[Token, Entries]):
    def __init__(self, file: str) -> None:
        super().__init__()
        self._file, self._count = file, 0

    def _make_room(self, count: int, line: int | None = None) -> None:
        self._count += count
        if self._count > MAX_NUMBERS:
            raise ModelError(TOO_MANY_NUMBERS, self._file, line)

    def start(self, *entries: tuple[str, _Value]) -> Entries:
        return entries

    def entry(self, name: Token, value: _Value) -> tuple[str, _Value]:
        return name.strip("\"'`"), value

    def number(self, text: str) -> float | None:
        if text in _WORDS:
            return _WORDS[text]
        digits = text.removesuffix("L")
        return int(digits) if digits.lstrip("+-").isdecimal() else float(digits)

    def numbers(self, text: Token) -> list[float | None]:
        self._make_room(text.count(",") + 1, text.line)
        items = text.partition("(")[2].removesuffix(")").strip()
        try:
            return [self.number(each.strip()) for each in items.split(",")] if items else []
        except ValueError:
            raise ModelError(_NOT_A_DUMP, self._file, text.line) from None

    def nothing(self) -> list[float]:
        return []

    def run(self, *ends: Token) -> list[int]:
        first, last = (int(end.removesuffix("L")) for end in ends)
        self._make_room(abs(last - first) + 1, ends[0].line)
        step = 1 if last >= first else -1
        return [*range(first, last + step, step)]

    def shaped(self, values: _Value, shape: int | list[int]) -> _Value:
        """R's first index changes fastest."""
        array = np.array(values, dtype=object).reshape(shape, order="F")
        if not array.size:  # each empty row is still a list
            self._make_room(math.prod(filter(None, array.shape)))
        return array.tolist()


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def parse(text: str, file: str) -> Entries:
    try:
        return _Values(file).transform(_parser().parse(re.sub("#.*", "", text)))
    except UnexpectedInput as error:
        raise ModelError(_NOT_A_DUMP, file, max(error.line, 1)) from None
    except VisitError as error:
        if isinstance(error.orig_exc, ModelError):
            raise error.orig_exc from None
        raise ModelError(f"not R's dump format: {error.orig_exc}", file) from None
