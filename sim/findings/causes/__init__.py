"""The causes, one to a file, and the tables of what explains what.

A cause's `find` calls its finding a problem if it does harm here, and a note if it is only present.
It is then made as grave as the symptoms that it explains, so no cause can clear one.
A threshold whose comment gives no other reason was set on the sick models of `benchmarks/causes`.
"""

from collections.abc import Callable
from typing import NamedTuple

from sim.diagnostics.verdict import MIXING
from sim.findings.case import Case, variable
from sim.findings.causes import (
    boundary,
    disagreement,
    flat_ridge,
    funnel,
    gradient,
    heavy_tail,
    improper,
    mirrors,
    modes,
    ridge,
    short,
    stuck,
)
from sim.findings.finding import Cause, Finding
from sim.findings.geometry import Geometry
from sim.findings.hierarchy import hierarchy

_SLOW = MIXING | {"depth limit", "low E-BFMI", "too few sweeps"}
_ROUGH = _SLOW | {"divergences", "stuck"}
_WILD = _ROUGH | {"stopped", "not finite", "frozen"}


class Suspect(NamedTuple):
    find: Callable[[Case, Geometry | None], Finding | None]
    explains: frozenset[str]  # the topics of the policy's flags, if it does harm
    always: frozenset[str] = frozenset()  # those that it explains even as a note
    raises: str = ""  # its own flag, if it is a fault however well the chains mix
    is_final: bool = False  # if it does harm, the draws are too wild for their shape to be read
    is_last_resort: bool = False  # it is looked for only if its symptoms have no other cause


# In the order in which they are reported. Of two with the same `cause`, the first is kept.
SUSPECTS = (
    Suspect(gradient.find, _WILD, raises="wrong gradient", is_final=True),
    Suspect(flat_ridge.find, _WILD, raises="flat ridge", is_final=True),
    Suspect(improper.find, _WILD, raises="improper density", is_final=True),
    Suspect(improper.find_drift, _WILD),
    Suspect(boundary.find, _ROUGH, always=frozenset({"divergences"})),
    Suspect(modes.find, _SLOW),
    Suspect(mirrors.find, frozenset(), raises="unvisited mode"),
    Suspect(funnel.find, _ROUGH, always=frozenset({"divergences", "low E-BFMI"})),
    Suspect(ridge.find, _ROUGH, always=frozenset({"depth limit"})),
    Suspect(stuck.find, _ROUGH),
    Suspect(heavy_tail.find, _ROUGH),
    Suspect(disagreement.find, MIXING, is_last_resort=True),
    Suspect(short.find, MIXING | {"too short"}, is_last_resort=True),
)

# What a model would settle, of a finding that was made without one.
WOULD_SETTLE: dict[Cause, str] = {
    "improper": "whether the density really fails to fall out there",
    "boundary": "which edge the paths cross",
    "modes": "whether the modes are images of each other",
    "funnel": "where the step is unstable, and whether another parameterisation cures it",
    "ridge": "whether the ridge is exactly flat, and whether these are all parameters",
    "stuck": "whether the step is too long to be stable there",
    "heavy-tail": "how slowly the density falls beyond the draws",
    "short": "whether a funnel or a ridge is what slows the chains",
    "unexplained": "whether a boundary, a funnel or a ridge is behind it",
}


def _always(root: Finding, effect: Finding, case: Case) -> bool:
    return True


def _shared(root: Finding, effect: Finding, case: Case) -> bool:
    return effect.parameters[0] in root.parameters


def _same_variable(root: Finding, effect: Finding, case: Case) -> bool:
    return variable(effect.parameters[0]) in map(variable, root.parameters)


def _hierarchy(root: Finding, effect: Finding, case: Case) -> bool:
    return _shared(effect, root, case) and bool(hierarchy(case.posterior, root.parameters[0]))


# A root that does harm, a finding that is then only its effect, and when. They apply in order.
EFFECTS: tuple[tuple[Cause, Cause, Callable[[Finding, Finding, Case], bool]], ...] = (
    ("gradient", "ridge", _always),
    ("gradient", "improper", _always),
    ("funnel", "ridge", _hierarchy),
    ("ridge", "funnel", _shared),  # a ridge that bends is also narrower at one end
    ("ridge", "improper", _shared),
    ("boundary", "funnel", _shared),
    ("modes", "funnel", _shared),
    ("funnel", "stuck", _always),
    ("improper", "stuck", _always),
    ("boundary", "stuck", _always),
    ("stuck", "ridge", _always),  # its draws distort every shape
    ("ridge", "modes", _shared),  # chains that crawl along it leave gaps
    ("stuck", "heavy-tail", _always),
    ("improper", "heavy-tail", _always),
    ("boundary", "heavy-tail", _same_variable),
    ("modes", "heavy-tail", _same_variable),
    ("funnel", "heavy-tail", _same_variable),
    ("ridge", "heavy-tail", _same_variable),
)
