"""What can be refused from a program's declarations, before the runtime sets memory aside."""

import math
from collections.abc import Mapping

from sim.models.errors import MAX_NUMBERS, MAX_PARAMETERS, ModelError, check_size
from sim.models.stan.text import StanText
from sim.models.stan.tree import ELEMENTWISE, Assignment, Declaration, Expression

_COMPUTED = (
    "transformed data",
    "parameters",
    "transformed parameters",
    "model",
    "generated quantities",
)
# Above this, counting them here spares the runtime's memory. Below, its own count is quoted.
_MANY_PARAMETERS = 100 * MAX_PARAMETERS


def whole(size: Expression, known: Mapping[str, object]) -> int | None:
    """Its value, if it only adds, subtracts and multiplies whole numbers that are known."""
    size = size.bare
    if size.kind == "number":
        digits = size.word.replace("_", "")
        return int(digits) if digits.isdecimal() else None
    if size.kind == "name":
        return value if isinstance(value := known.get(size.word), int) else None
    if not size.operators or not {*size.operators} <= {"+", "-", "*"}:
        return None
    total = 0
    for operator, part in zip(("+", *size.operators), size.parts, strict=True):
        if (term := whole(part, known)) is None:
            return None
        total = {"+": total + term, "-": total - term, "*": total * term}[operator]
        if abs(total) >= 2**63:
            return None
    return total


def check_types(text: StanText) -> None:
    """The runtime would drop or misreport some of these without refusing them."""
    for title in ("data", "parameters", "transformed parameters", "generated quantities"):
        for each in text.declarations(title):
            if each.type.kind.startswith(("tuple", "complex")):
                cause = (
                    f"{each.name} is of type {each.type.kind}, and Leapscope's Stan runtime, "
                    "stanli, cannot run this. Declare its parts as separate real variables"
                )
                raise ModelError(cause, *text.place_of(each.start))


def check_sizes(text: StanText, data: Mapping[str, object]) -> None:
    known, parameters = dict(data), 0
    statements = text.statements()
    assigned = {it.left.word for it in statements if isinstance(it, Assignment)}
    for title in _COMPUTED:
        for each in text.declarations(title):
            if each.type.kind == "int" and each.value and each.name not in assigned:
                known[each.name] = whole(each.value, known)
            sizes = [max(whole(size, known) or 0, 0) for size in each.type.shape]
            if title == "parameters" and each.type.kind in ELEMENTWISE:
                parameters += math.prod(sizes)
                if parameters > _MANY_PARAMETERS:
                    check_size(parameters, text.file)
            check_count(math.prod(sizes), each, text)


def check_count(count: int, declaration: Declaration, text: StanText) -> None:
    if count > MAX_NUMBERS:
        cause = f"{declaration.name} would hold {count:,} numbers, and the limit is {MAX_NUMBERS:,}"
        raise ModelError(cause, *text.place_of(declaration.start))
