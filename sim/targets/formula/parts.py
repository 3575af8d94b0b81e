"""What a formula's structure tells quadrature: the parts to watch, and whether x and y separate."""

from functools import partial

import numpy as np

from samplers.core.records import Array
from sim.targets.formula.stable import wide_places
from sim.targets.formula.tape import LOGS, OPERATIONS, Tape, X, Y
from sim.targets.plane.landmarks import Part

_OF_THE_FIRST = (*LOGS, "exp", "expm1", "sqrt", "cosh", "tanh", "erf", "erfc", "gamma", "lgamma")
_MOST_JOINT = 24


def parts_of(tape: Tape, value: int) -> list[Part]:
    """The operands that can make a bump, a pole or an edge where they peak or vanish."""
    places: list[int] = []
    for place in tape.needed(value):
        operation, operands, _ = tape.entries[place]
        if operation in _OF_THE_FIRST:
            places.append(operands[0])
        elif operation in ("min", "max"):
            places += operands
        elif operation == "divide":
            places.append(operands[1])
        elif operation == "power" and tape.constant(operands[1]) not in (1, 2, 3, 4):
            places += operands
    wide, used = wide_places(tape, value), tape.variables(value)
    single, joint = [], []
    for place in dict.fromkeys(places):
        steps, axes = tape.needed(X, Y, place), tuple(map(used.index, tape.variables(place)))
        if len(axes) == 1:
            single.append(Part(partial(_evaluate, tape, steps, place, len(used)), axes))
        elif axes and place not in wide:  # a wide one's own parts stand for it
            joint.append(Part(partial(_evaluate, tape, steps, place, len(used)), axes))
    return single + joint[:_MOST_JOINT]


def _evaluate(tape: Tape, steps: list[int], output: int, dim: int, x: Array, y: Array) -> Array:
    results = {X: x, Y: y if dim > 1 else x}
    for place in steps[2:]:
        operation, operands, number = tape.entries[place]
        if not operands:
            results[place] = np.array(number)
            continue
        function = OPERATIONS[operation]
        if not isinstance(function, np.ufunc):
            function = _for_arrays(operation)
        results[place] = np.asarray(function(*(results[each] for each in operands)))
    return results[output]


def _for_arrays(operation: str) -> np.ufunc:
    from scipy import special  # slow to import, and seldom needed

    others = {"lgamma": special.gammaln, "chain": np.multiply}
    return others.get(operation) or getattr(special, operation)


def separates(tape: Tape, value: int) -> bool:
    """Whether the formula is a sum of terms in x alone and terms in y alone."""
    pending = {value}
    while pending:
        place = max(pending)
        pending.remove(place)
        if len(tape.variables(place)) < 2:
            continue
        operation, operands, _ = tape.entries[place]
        is_number = [tape.constant(each) is not None for each in operands]
        if not (
            operation in ("add", "subtract", "negate")
            or (operation == "multiply" and any(is_number))
            or (operation == "divide" and is_number[1])
        ):
            return False
        pending.update(operands)
    return True
