"""Non-centre parameters that have a multivariate normal or t distribution."""

from collections.abc import Iterator
from functools import partial

from sim.findings.cures.rewrites import Form
from sim.findings.cures.rewrites.noncentre import JACOBIAN
from sim.findings.cures.rewrites.sites import is_alone, statement_for
from sim.findings.cures.text.code import Code, Unfit, as_kind, headed, indexed, plus, read, times
from sim.findings.cures.text.densities import Density
from sim.findings.cures.text.draft import Draft
from sim.findings.cures.text.edits import Edits
from sim.findings.cures.text.elements import size_of, unwrapped, written_out
from sim.findings.cures.text.slices import sliced

# From each one's last argument, the Cholesky factor of its scale.
FACTORS = {
    "multi_normal": "cholesky_decompose({})",
    "multi_normal_cholesky": "{}",
    "multi_normal_prec": "cholesky_decompose(inverse_spd({}))",
    "multi_student_t": "cholesky_decompose({})",
    "multi_student_t_cholesky": "{}",
}


def members(draft: Draft, density: Density) -> tuple[str, Code]:
    """One of the vectors that have the distribution, and the head of a loop over them if there are
    several."""
    left, statement, head = density.left, density.statement, ""
    if "array" in draft.type_of(left, statement):
        (counter,) = draft.counters(1, statement)
        head, left = f"for ({counter} in 1:{size_of(draft, left)})", read(indexed(left, counter))
    return head, unwrapped(written_out(draft, left, lambda _: True))


def pieces(member: Code) -> list[Code]:
    """`[a[j], b[j]]` is made of several parameters."""
    return member.parts if member.kind in ("row", "list") else [member]


def forms(draft: Draft, shadow: Draft, densities: list[Density]) -> Iterator[Form]:
    for is_covered in (True, False):
        for is_restated in (True, False)[shadow is not draft :]:
            yield partial(_written, draft, shadow, densities, is_covered, is_restated)


def _written(
    draft: Draft, shadow: Draft, densities: list[Density], is_covered: bool, is_restated: bool
) -> Draft:
    edits, settings, adjustments = Edits(draft), {}, {}
    parts = (piece for each in densities for piece in pieces(members(shadow, each)[1]))
    raws = {piece.root: draft.fresh(f"{piece.root}_raw") for piece in parts}
    for density in densities:
        statement, (head, member) = density.statement, members(shadow, density)
        lower = FACTORS[density.distribution].format(density.arguments[-1])
        own = member.substituted(raws)
        settings[statement] = _setting(shadow, density, head, member, own, lower)
        count = size_of(shadow, density.left) if head else "1"
        adjustments[statement] = f"target += {times(count, f'sum(log(diagonal({lower})))')};"
        if is_restated:
            if "normal" not in density.distribution or not is_alone(density, draft):
                raise Unfit
            code = statement_for(density, own, "std_normal()")
            edits.replace_statement(statement, headed(head, [code]) if head else code)
    steps = [] if is_covered else [f"{name} = {raw};" for name, raw in raws.items()]
    declared = {
        name: [f"{draft.type_text(draft.parameters[name].type)} {raw};"]
        for name, raw in raws.items()
    }
    edits.derive(declared, "\n".join([*steps, sliced(shadow, settings)]))
    if not is_restated:
        said = JACOBIAN.format(" and ".join(raws.values()))
        edits.append("model", f"{said}\n{sliced(shadow, adjustments)}")
    return edits.done()


def _setting(draft: Draft, density: Density, head: str, member: Code, own: str, lower: str) -> str:
    statement, mean = density.statement, str(density.arguments[-2])
    counter = head.removeprefix("for (").partition(" ")[0]
    kind = draft.type_of(mean, statement)
    if "array" in kind:
        mean = indexed(mean, counter)
    if "row_vector" in kind:
        mean = f"to_vector({mean})"
    if read(mean).is_call("zeros_vector") or str(read(mean)).startswith(
        ("rep_vector(0,", "rep_vector(0.0,")
    ):
        mean = "0"
    working = []
    if head and read(lower).kind != "name":
        name, size = draft.fresh("scale_factor"), str(len(pieces(member)))
        size = size_of(draft, member) if size == "1" else size
        working, lower = [f"matrix[{size}, {size}] {name} = {lower};"], name
    if len(pieces(member)) > 1:
        joint = draft.fresh("joint")
        value = plus(mean, times(lower, f"to_vector({own})"))
        lines = [f"vector[{len(member.parts)}] {joint} = {value};"]
        lines += [f"{piece} = {joint}[{at}];" for at, piece in enumerate(member.parts, 1)]
    else:
        kind = draft.type_of(member.substituted({counter: "1"}), statement)
        value = plus(mean, times(lower, own if kind == "vector" else f"to_vector({own})"))
        lines = [f"{member} = {as_kind(kind, value)};"]
    lines = [*working, headed(head, lines)] if head else lines
    return headed("", lines) if len(lines) > 1 else lines[0]
