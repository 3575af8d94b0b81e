"""Data in R's dump format, as `stan_rdump` writes it. It is parsed, and never run."""

from functools import cache
from typing import Any

import numpy as np
from lark import Lark, Token, Transformer, v_args
from lark.exceptions import UnexpectedInput, VisitError

from sim.models.errors import ModelError

_GRAMMAR = r"""
start: entry*
entry: NAME ("<-" | "=") value ";"?
?value: flat | "structure" "(" flat "," (".Dim" | "dim") "=" flat ")" -> shaped
?flat: NUMBER -> number
    | NUMBER ":" NUMBER -> run
    | "c" "(" (NUMBER ("," NUMBER)*)? ")" -> numbers
    | ("integer" | "numeric" | "double") "(" "0" ")" -> numbers
NAME: /["'`]?[A-Za-z][\w.]*["'`]?/
NUMBER: /[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?L?|Inf|NaN|NA|TRUE|FALSE)/
%ignore /\s+|#.*/
"""
_WORDS = {"NA": None, "TRUE": 1, "FALSE": 0}
_LONGEST_RUN = 10**7


@v_args(inline=True)
class _Values(Transformer[Token, dict[str, Any]]):
    def start(self, *entries: tuple[str, Any]) -> dict[str, Any]:
        return dict(entries)

    def entry(self, name: Token, value: Any) -> tuple[str, Any]:
        return name.strip("\"'`"), value

    def number(self, text: Token) -> float | None:
        if text in _WORDS:
            return _WORDS[text]
        digits = text.removesuffix("L")
        return int(digits) if digits.lstrip("+-").isdecimal() else float(digits)

    def numbers(self, *texts: Token) -> list[float | None]:
        return [*map(self.number, texts)]

    def run(self, *ends: Token) -> list[int]:
        first, last = (int(end.removesuffix("L")) for end in ends)
        if abs(last - first) > _LONGEST_RUN:
            raise ValueError(f"{first}:{last} is too long")
        step = 1 if last >= first else -1
        return [*range(first, last + step, step)]

    def shaped(self, values: Any, shape: Any) -> Any:
        """R's first index changes fastest."""
        return np.array(values, dtype=object).reshape(shape, order="F").tolist()


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def parse(text: str, file: str) -> dict[str, Any]:
    try:
        return _Values().transform(_parser().parse(text))
    except UnexpectedInput as error:
        cause = "not R's dump format, which has only numbers, as in y <- c(0.5, 1.2)"
        raise ModelError(cause, file, max(error.line, 1)) from None
    except VisitError as error:
        raise ModelError(f"not R's dump format: {error.orig_exc}", file) from None
