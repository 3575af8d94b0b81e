"""How a Stan program uses a scale, and the lines that would non-centre what it scales."""

import re
from typing import NamedTuple

from sim.models.source import Source
from sim.models.stan.text import Declaration

_FAMILY = r"(?P<family>normal|student_t|cauchy|double_exponential|logistic)"
_LEFT = r"(?P<name>\w+)\s*(?P<index>\[[^\]]*\])?"
_STATEMENTS = (
    re.compile(rf"{_LEFT}\s*~\s*{_FAMILY}\s*\((?P<arguments>[^;]*)\)\s*;"),
    re.compile(rf"target\s*\+=\s*{_FAMILY}_lu?pdf\s*\(\s*{_LEFT}\s*\|(?P<arguments>[^;]*)\)\s*;"),
)


class Centred(NamedTuple):
    name: str
    code: str  # empty where the program is too intricate to rewrite safely


def _code(source: Source) -> str:
    return re.sub(r"//[^\n]*|/\*.*?\*/", " ", source.stan_text().text, flags=re.DOTALL)


def centred_on(source: Source | None, scale: str) -> Centred | None:
    """The first parameter whose prior has that variable in its scale."""
    if source is None or source.language != "stan":
        return None
    text = source.stan_text()
    parameters = {each.name: each for each in text.declarations("parameters")}
    known = parameters | {each.name: each for each in text.declarations("data")}
    for found in (each for pattern in _STATEMENTS for each in pattern.finditer(_code(source))):
        arguments = [
            " ".join(it.split()) for it in re.split(r",(?![^(\[]*[)\]])", found["arguments"])
        ]
        if (
            found["name"] in parameters
            and len(arguments) > 1
            and scale in re.findall(r"\w+", arguments[-1])
        ):
            return Centred(found["name"], _rewritten(found, arguments, known))
    return None


def multiplied_by(source: Source | None, scale: str) -> str:
    """The array parameter that the program multiplies by that variable, if there is one."""
    if source is None or source.language != "stan":
        return ""
    code, scale, index = _code(source), re.escape(scale), r"(?:\[[^;*]*\])?"
    for each in source.stan_text().declarations("parameters"):
        either = (
            rf"\b{scale}{index}\s*\.?\*\s*{each.name}\b|\b{each.name}{index}\s*\.?\*\s*{scale}\b"
        )
        if (each.array or each.sizes) and re.search(either, code):
            return each.name
    return ""


def _rewritten(found: re.Match[str], arguments: list[str], known: dict[str, Declaration]) -> str:
    name, (*shape, location, scale) = found["name"], arguments
    own, raw = known[name], f"{name}_raw"

    def used(expression: str) -> list[str]:
        return re.findall(r"\b[A-Za-z]\w*\b(?!\s*\()", expression)

    def is_scalar(expression: str) -> bool:
        whole = re.findall(r"\b[A-Za-z]\w*\b(?!\s*[(\[])", expression)
        return not any(known[each].sizes or known[each].array for each in whole)

    names, index = used(f"{location} + {scale}"), (found["index"] or "[i]")[1:-1].strip()
    if own.limits or raw in known or name in names or not all(each in known for each in names):
        return ""
    if not index.isidentifier() or len(own.array) + len(own.sizes) > 1:
        return ""
    start = "" if re.fullmatch(r"0\.?0*", location) else f"{location} + "
    factor = f"({scale})" if re.search(r"[-+]", re.sub(r"\(.*\)", "", scale)) else scale
    is_plain = is_scalar(location) and is_scalar(scale)
    if own.kind == "vector" and not any(known[each].array for each in names):
        kind = f"vector[{own.sizes[0]}]"
        made = f"{kind} {name} = {start}{factor} {'*' if is_scalar(scale) else '.*'} {raw};"
    elif own.kind == "real" and is_plain and own.array:
        kind = f"array[{own.array[0]}] real"
        loop = f"for (each in 1:{own.array[0]})"
        made = f"{kind} {name};\n  {loop} {name}[each] = {start}{factor} * {raw}[each];"
    elif own.kind == "real" and is_plain:
        kind, made = "real", f"real {name} = {start}{factor} * {raw};"
    else:
        return ""
    prior = f"{found['family']}({', '.join([*shape, '0', '1'])})".replace(
        "normal(0, 1)", "std_normal()"
    )
    return (
        f"parameters {{\n  {kind} {raw};  // in place of {name}\n}}\n"
        f"transformed parameters {{\n  {made}\n}}\n"
        f"model {{\n  {raw}{found['index'] or ''} ~ {prior};  // in place of {name}'s prior\n}}"
    )
