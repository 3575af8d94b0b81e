"""Which of a Stan program's parameters a scale belongs to, for the wording of a finding."""

from typing import NamedTuple

from sim.findings.case import variable
from sim.models.stan.tree import Expression, Tilde
from sim.posterior import Posterior


class Hierarchy(NamedTuple):
    effects: str
    is_centred: bool  # the scale is in their prior; otherwise it multiplies them


def hierarchy(posterior: Posterior, scale: str) -> Hierarchy | None:
    source, scale = posterior.target and posterior.target.source, variable(scale)
    if not source or source.language != "stan" or not (tree := source.stan_text().tree):
        return None
    declared = {it.name: it for it in tree.declarations("parameters") if it.name != scale}
    multiplied = set[str]()
    for node in tree.walk():
        parts: tuple[Expression, ...] = ()
        if isinstance(node, Tilde):
            parts = (node.left, *node.arguments)
        elif isinstance(node, Expression) and node.word.endswith(("_lpdf", "_lupdf")):
            parts = node.parts
        elif isinstance(node, Expression) and node.kind == "product" and scale in node.names():
            multiplied |= {it for it in node.names() & declared.keys() if declared[it].type.shape}
        if parts[2:] and scale in parts[-1].names() and (own := parts[0].names() & declared.keys()):
            return Hierarchy(min(own), True)
    return Hierarchy(min(multiplied), False) if multiplied else None
