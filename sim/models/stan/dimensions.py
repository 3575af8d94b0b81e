"""What a Stan program's sizes count: which data indexes them, and which arrays they shape."""

from collections.abc import Iterator, Mapping

from sim.coordinates import Axes, Axis
from sim.models.stan.sizes import whole
from sim.models.stan.text import StanText
from sim.models.stan.tree import Declaration, Expression, Node, Tilde

_REPORTED = ("parameters", "transformed parameters", "generated quantities")


def axes_of(text: StanText, labels: Mapping[str, Axis]) -> Axes:
    """Of the reported arrays, given the labels that each size counts."""
    axes = {
        each.name: [labels.get(_name(size), Axis()) for size in each.type.shape]
        for title in (_REPORTED if labels else ())
        for each in text.declarations(title)
    }
    return {name: own for name, own in axes.items() if any(axis.labels for axis in own)}


def size_indexed_by(index: Declaration, text: StanText) -> str:
    """The size in the data that these integers count up to, if there is just one: their upper
    bound, or else the size of what they index. A count's bound, such as its trials, is no size."""
    sizes = {
        it.name for it in text.declarations("data") if it.type.kind == "int" and not it.type.shape
    }
    limits = index.type.limits
    if "lower" in limits and whole(limits["lower"], {}) != 1:
        return ""
    shapes = {it.name: it.type.shape for it in _nodes(text) if isinstance(it, Declaration)}
    if "upper" in limits:
        upper, own = (
            _name(limits["upper"]),
            {name for it in index.type.shape for name in it.names()},
        )
        shaping = {name for shape in shapes.values() for size in shape for name in size.names()}
        return upper if upper in (sizes & shaping) - own else ""
    found = {
        _name(size)
        for it in _nodes(text)
        if isinstance(it, Expression) and it.kind == "index"
        for size, place in zip(shapes.get(_name(it.parts[0]), ()), it.parts[1:], strict=False)
        if _name(place.parts[0] if place.kind == "index" else place) == index.name
    } - {_name(size) for size in index.type.shape}
    return found.pop() if len(found) == 1 and found <= sizes else ""


def is_ordinal(name: str, text: StanText) -> bool:
    """Whether it is the outcome of an ordered regression."""
    for node in _nodes(text):
        is_call = isinstance(node, Expression) and node.kind == "call"
        family = node.distribution if isinstance(node, Tilde) else getattr(node, "word", "")
        is_use = isinstance(node, Tilde) or (is_call and node.parts)
        if is_use and family.startswith("ordered_") and name in node.parts[0].names():
            return True
    return False


def solved(size: Expression, count: int, known: Mapping[str, object]) -> tuple[str, int] | None:
    """The one unknown in a size such as `N` or `T - 1`, with the value that makes it `count`."""
    if len(unknown := size.names() - known.keys()) != 1:
        return None
    (name,) = unknown
    start, after = (whole(size, {**known, name: value}) for value in (0, 1))
    if start is None or after is None or after <= start:
        return None
    value = (count - start) // (after - start)
    return (name, value) if whole(size, {**known, name: value}) == count else None


def _name(expression: Expression) -> str:
    return expression.bare.word if expression.bare.kind == "name" else ""


def _nodes(text: StanText) -> Iterator[Node]:
    """Outside the functions, whose names are their own."""
    for title, block in text.tree.blocks.items() if text.tree else ():
        yield from block.walk() if title != "functions" else ()
