"""A formula too long for its line, as terms between which a line may break."""

import re

from app.panels.typeset.outlines import outline
from samplers.markup import formula, plain

_TOKEN = re.compile(r"\\left[(|]|\\right[)|]|\\frac\{|\\[A-Za-z]+|\\.| [+-] |.", re.DOTALL)
_STYLE = r"\displaystyle "


def in_terms(latex: str, ems: float) -> str:
    """Marked text, in which no formula is wider than that. What cannot be made so is spelt out."""
    shape = outline(_STYLE + latex)
    if shape and shape.box.width() <= ems:
        return formula(_STYLE + latex)
    parts = _outermost(latex)
    breaks = [at + 1 for at, part in enumerate(parts[:-1]) if part in (" + ", " - ")]
    breaks = breaks or [at + 1 for at, part in enumerate(parts[:-1]) if part in (r"\,", r"\cdot")]
    if breaks:
        at = breaks[len(breaks) // 2]
        return " ".join(in_terms("".join(half), ems) for half in (parts[:at], parts[at:]))
    at = max(range(len(parts)), key=lambda at: len(parts[at]))
    if opened := _opened(parts, at):
        return in_terms(opened, ems)
    return plain(formula(latex))


def _outermost(latex: str) -> list[str]:
    """Its tokens, with whatever is between braces or brackets as one."""
    parts: list[str] = []
    depth = 0
    for token in _TOKEN.findall(latex):
        if depth:
            parts[-1] += token
        else:
            parts.append(token)
        depth += token.startswith((r"\left", r"\frac")) or token == "{"
        depth -= token.startswith(r"\right") or token == "}"
    return parts


def _opened(parts: list[str], at: int) -> str:
    """The same formula, with that part's inside brought to the top, if it can be."""
    part, before, after = parts[at], "".join(parts[:at]), "".join(parts[at + 1 :])
    if part.startswith(r"\left"):
        return rf"{before}\big{part[5:-7]}\big{part[-1]}{after}"
    if part.startswith(r"\frac") and part != r"\frac{1}":
        below, after = parts[at + 1], "".join(parts[at + 2 :])
        return rf"{before}\frac{{1}}{below}\left({part[6:-1]}\right){after}"
    return ""
