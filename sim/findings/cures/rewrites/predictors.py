"""The data that a program's coefficients multiply."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from sim.findings.cures.text.code import Code, Unfit, atom, read
from sim.findings.cures.text.densities import densities, inlined
from sim.findings.cures.text.draft import Draft, Statement
from sim.findings.cures.text.elements import written_out

# Stan's warm-up copes with a mean of 3 sds, and with an sd within a factor of 30 of 1.
FAR, LARGE = 3.0, 30.0


class Predictor(NamedTuple):
    """A coefficient with its column of data, or a vector of them with its matrix."""

    coefficient: Code
    data: str
    values: Array  # always a matrix
    is_matrix: bool
    lines: tuple[int, ...]

    @property
    def means(self) -> Array:
        return self.values.mean(axis=0)

    @property
    def sds(self) -> Array:
        """0 for a column of ones."""
        return np.where(np.ptp(self.values, axis=0) > 0, self.values.std(axis=0), 0.0)

    @property
    def is_far(self) -> bool:
        return bool(((np.abs(self.means) > FAR * self.sds) & (self.sds > 0)).any())

    @property
    def is_large(self) -> bool:
        """Or tiny."""
        return bool((np.abs(np.log(self.sds[self.sds > 0])) > np.log(LARGE)).any())

    @property
    def label(self) -> str:
        names = [use.root for use in read(self.data).uses()]
        return names[0] if names else self.data


def predictors(draft: Draft) -> list[Predictor]:
    shadowed, found = inlined(draft), dict[str, Predictor]()
    for shadow in dict.fromkeys((draft, shadowed.draft)):
        for statement, coefficient, data, is_matrix in _pairs(shadow):
            real = statement if shadow is draft else shadowed.caller(statement)
            if real and str(coefficient) not in found and coefficient.root not in found:
                with suppress(Unfit):
                    values = draft.value_of(data, is_matrix)
                    if len(values) > 2:
                        values, lines = values.reshape(len(values), -1), draft.lines(real.node)
                        found[str(coefficient)] = Predictor(
                            coefficient, data, values, is_matrix, lines
                        )
    return list(found.values())


def _pairs(draft: Draft) -> Iterator[tuple[Statement, Code, str, bool]]:
    for density in densities(draft):
        if density.distribution.endswith("_glm"):
            data, _, slopes = density.arguments[density.distribution.startswith("binomial") :][:3]
            yield from _pair(draft, density.statement, [data, slopes], [])
    taken = -1
    for statement, code in draft.expressions():
        if code.node.start >= taken and (code.kind == "product" or code.is_call("dot_product")):
            factors = code.fraction() if code.kind == "product" else (code.parts, [])
            for pair in _pair(draft, statement, *factors):
                taken = code.node.end
                yield pair


def _pair(
    draft: Draft, statement: Statement, above: list[Code], below: list[Code]
) -> Iterator[tuple[Statement, Code, str, bool]]:
    moving = [each for each in above if draft.moved_by(each)]
    if len(moving) != 1 or draft.moved_by(*below) or len(above) < 2:
        return
    coefficient, rest = moving[0], [each for each in above if each is not moving[0]]
    while coefficient.kind == "transpose" or coefficient.is_call("to_vector"):
        coefficient = coefficient.parts[0]
    if coefficient.kind == "unary":
        coefficient = coefficient.parts[0]
    name = coefficient.root
    if name not in draft.parameters or len(shape := draft.shape(name)) > 1:
        return
    with suppress(Unfit):
        if not shape or [each.kind for each in coefficient.indices] == ["number"]:
            columns = " .* ".join(_column(draft, statement, each) for each in rest)
            columns += "".join(f" ./ {_column(draft, statement, each)}" for each in below)
            yield statement, coefficient, columns, False
        elif len(rest) == 1 and not draft.data_arrays(*coefficient.indices):
            design = rest[0].parts[0] if rest[0].kind == "transpose" else rest[0]
            design = design.parts[0] if design.is_call("row", "to_vector", "to_matrix") else design
            if (declared := draft.constants.get(design.root)) and len(declared.type.shape) == 2:
                yield statement, read(name), _matrix(design.root, draft), True


def _matrix(name: str, draft: Draft) -> str:
    declared = draft.constants[name].type
    if declared.kind == "vector":
        raise Unfit
    return name if declared.kind == "matrix" else f"to_matrix({name})"


def _column(draft: Draft, statement: Statement, code: Code) -> str:
    """Over all the rows, if it stands in a loop over them."""
    code, parts = written_out(draft, code, lambda name: name not in draft.constants), []
    for use in code.uses():
        if use.root not in draft.constants:
            raise Unfit
        if declared := draft.constants[use.root].type:
            fixed = [str(it) if it.kind == "number" else ":" for it in use.indices]
            text = use.root if set(fixed) <= {":"} else f"{use.root}[{', '.join(fixed)}]"
            is_plain = not declared.shape or (declared.kind == "vector" and not declared.array)
            is_plain |= declared.kind == "matrix" and fixed[:1] == [":"] and text != use.root
            parts.append((use, text if is_plain else f"to_vector({text})"))
    text = code.replaced(parts)
    for operator in "*/^":
        text = text.replace(f".{operator}", operator).replace(operator, f".{operator}")
    return atom(text) if read(text).kind in ("sum", "product") else text
