"""`inverted-funnel`: a non-centred hierarchy with strong data. Its cure is to centre."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from samplers.formatting import listed
from sim.findings.cures.change import Change
from sim.findings.cures.rewrites import Form, Rewrite
from sim.findings.cures.rewrites.noncentre import JACOBIAN
from sim.findings.cures.rewrites.sites import is_alone, statement_for
from sim.findings.cures.survey import Survey
from sim.findings.cures.text.code import Code, Unfit, added, atom, minus, read, times
from sim.findings.cures.text.densities import Density, densities, inlined
from sim.findings.cures.text.draft import ELEMENTWISE, Draft, Statement
from sim.findings.cures.text.edits import Edits
from sim.findings.cures.text.elements import over_elements, written_out
from sim.findings.cures.text.slices import sliced
from sim.models.stan.tree import Assignment, Declaration

# A standardised effect's curvature is 1 from its prior, and the rest is the data's.
_STRONG = 3.0
_PARTNERS = -0.6  # the correlation between an intercept and the mean of the effects round it
_ALIKE = ("std_normal", "normal", "student_t", "cauchy", "double_exponential", "logistic")


class Scaled(NamedTuple):
    """A product in which a standardised parameter is stretched."""

    statement: Statement
    product: Code
    use: Code
    scale: str
    is_matrix: bool  # a Cholesky factor, which mixes the elements


def suspect(draft: Draft, survey: Survey) -> Iterator[Rewrite]:
    shadowed = inlined(draft)
    strengths = {
        name: np.nanmean(survey.gradients[:, survey.coordinates(name)] ** 2)
        for name in filter(survey.has, draft.parameters)
    }
    for name in sorted(strengths, key=lambda name: -strengths[name]):
        declared = draft.parameters[name]
        if not strengths[name] > _STRONG:
            continue
        if "multiplier" in declared.type.limits:
            scales = draft.moved_by(draft.code(declared.type.limits["multiplier"]))
            change = _change(name, scales, draft.declaring(name), "drop its multiplier")
            yield from (
                [Rewrite(change, [partial(_plainly_declared, draft, name)])] if scales else []
            )
        elif draft.is_free(name) and draft.shape(name) and _priors(shadowed.draft, name):
            own = list(_products(draft, name))
            found = own or list(_products(shadowed.draft, name))
            if not found:
                continue
            scales = draft.moved_by(*(read(each.scale) for each in found))
            lines = draft.lines(*(it.statement.node for it in own)) or draft.declaring(name)
            named = partial(_change, name, scales, lines)
            shadow = draft if own else shadowed.draft
            partners = _partners(draft, survey, name, scales)
            if own:
                yield Rewrite(named(), [*_swaps(draft, name, own)])
            for chosen in dict.fromkeys(
                [partners, tuple(_linked(draft, it) for it in partners), ()]
            ):
                forms = (
                    partial(_centred, draft, shadow, name, found, chosen, is_restated)
                    for is_restated in (True, False)
                )
                on = listed([each for each in chosen if each != "0"] or ["zero"])
                yield Rewrite(named(f"centre {name} on {on}"), [*forms])


def _change(name: str, scales: set[str], lines: tuple[int, ...], action: str = "") -> Change:
    widths = sorted(scales)
    fault = (
        f"The data pin down {name} times {listed(widths)}, so neither can move without the other. "
        "Non-centring suits groups with few data, and these have many."
    )
    title, action = f"{name} is non-centred, but its data are strong", action or f"centre {name}"
    return Change("inverted-funnel", title, (name, *widths), fault, action, lines)


def _priors(draft: Draft, name: str) -> list[Density]:
    """Those of a fixed width."""
    return [
        each
        for each in densities(draft)
        if each.distribution in _ALIKE and draft.moved_by(each.left) == {name}
        if not draft.moved_by(*each.arguments[-1:])
    ]


def _products(draft: Draft, name: str) -> Iterator[Scaled]:
    taken = -1
    for statement, code in draft.expressions():
        if code.kind != "product" or code.node.start < taken:
            continue
        above, below = code.fraction()
        own = [each for each in above if _inner(each).root == name]
        moving = [each for each in above if each not in own and draft.moved_by(each)]
        under = [each for each in below if draft.moved_by(each)]
        if len(own) != 1 or not (moving or under) or name in draft.moved_by(*moving, *under):
            continue
        with suppress(Unfit):
            kinds = [draft.type_of(each, statement) for each in moving]
            scale = "1"
            for each, operator in (*((it, "*") for it in moving), *((it, "/") for it in under)):
                is_one = "matrix" in kinds or "real" in (
                    draft.type_of(it, statement) for it in (scale, each)
                )
                scale = times(scale, each, operator if is_one else f".{operator}")
            if "matrix" in kinds and above[0] is own[0]:
                scale = f"({scale})'"
            taken = code.node.end
            yield Scaled(statement, code, _inner(own[0]), scale, "matrix" in kinds)


def _inner(code: Code) -> Code:
    is_wrapped = code.kind == "transpose" or code.is_call("to_vector", "col", "cumulative_sum")
    return _inner(code.parts[0]) if is_wrapped else code


def _plainly_declared(draft: Draft, name: str) -> Draft:
    edits = Edits(draft)
    edits.redeclare(name, f"{draft.type_text(draft.parameters[name].type)} {name};")
    return edits.done()


def _partners(draft: Draft, survey: Survey, name: str, scales: set[str]) -> tuple[str, ...]:
    """The intercept that each kind of effect trades against, or "0". A matrix of them has a kind
    to each row or column, whichever are fewer."""
    values = survey.values(name)
    if values.ndim > 3:
        return ()
    means = values.mean(axis=int(np.argmax(values.shape[1:])) + 1).reshape(len(values), -1)
    others: dict[str, np.ndarray] = {}
    for other in filter(survey.has, draft.parameters):
        kind = draft.parameters[other].type
        if other not in (name, *scales) and kind.kind in ELEMENTWISE and len(kind.shape) < 2:
            draws = survey.values(other).reshape(len(values), -1).T
            labels = [f"{other}[{at + 1}]" for at in range(len(draws))]
            if len(draws) < values[0].size / means.shape[1]:
                others |= dict(zip(labels if draft.shape(other) else [other], draws, strict=True))
    chosen = []
    for mean in means.T:
        links = {label: np.corrcoef(mean, draws)[0, 1] for label, draws in others.items()}
        best = min(links, key=links.__getitem__, default="0")
        chosen.append(best if links.get(best, 0) < _PARTNERS else "0")
        others.pop(chosen[-1], None)
    return tuple(chosen) if set(chosen) != {"0"} else ()


def _linked(draft: Draft, partner: str) -> str:
    """A positive one may multiply the exponential of the effects, and likewise a chance."""
    bounds = draft.bounds(read(partner).root) if partner != "0" else {}
    if bounds.get("lower") != "0":
        return partner
    return f"{'logit' if bounds.get('upper') == '1' else 'log'}({partner})"


def _centred(
    draft: Draft,
    shadow: Draft,
    name: str,
    found: list[Scaled],
    partners: tuple[str, ...],
    is_restated: bool,
) -> Draft:
    """The new parameter is the intercept plus the scaled effect. The old one follows from it."""
    edits, new = Edits(draft), draft.fresh(f"{name}_centred")
    declared, priors = draft.parameters[name].type, _priors(draft, name)
    if found[0].is_matrix:
        parts = [_unmixed(draft, shadow, name, new, found[0], partners)]
    else:
        pieces = {str(piece): (piece, each) for each in found for piece in [_piece(draft, each)]}
        parts = [_unscaled(draft, shadow, new, *each, partners) for each in pieces.values()]
    settings, adjustments, restatements = zip(*parts, strict=True)
    edits.derive({name: [f"{draft.type_text(declared)} {new};"]}, "\n".join(settings))
    if not is_restated:
        edits.append("model", "\n".join([JACOBIAN.format(new), *adjustments]))
    elif not priors or not all(is_alone(each, draft) for each in priors) or not all(restatements):
        raise Unfit
    else:
        for prior in priors[1:]:
            edits.replace_statement(prior.statement, "")
        first = priors[0]
        code = "\n".join(statement_for(first, *each) for each in restatements if each)
        loop = next(iter(first.statement.within[1:]), None)
        if loop is not None and len([*loop.walk()]) < len([*first.statement.node.walk()]) + 8:
            edits.replace(loop, code)
        else:
            edits.replace_statement(first.statement, code)
    return edits.done()


Part = tuple[str, str, tuple[str, str] | None]  # its setting, its Jacobian and its distribution


def _piece(draft: Draft, scaled: Scaled) -> Code:
    """As much of the parameter as shares one scale: its indices are kept only if they are fixed."""
    use, shape = scaled.use, draft.shape(scaled.use.root)
    fixed = [str(it) if it.kind == "number" else ":" for it in use.indices]
    if len(shape) == 1 or set(fixed) <= {":"}:
        return read(use.root)
    return read(f"{use.root}[{', '.join(fixed).removesuffix(', :')}]")


def _unscaled(
    draft: Draft, shadow: Draft, new: str, piece: Code, scaled: Scaled, partners: tuple[str, ...]
) -> Part:
    fixed = [int(it.word) for it in piece.indices if it.kind == "number"]
    location = partners[fixed[0] - 1 if fixed and len(partners) > 1 else 0] if partners else "0"
    scale, statement = _free_standing(shadow, scaled), scaled.statement
    if not shadow.is_scalar(scale, statement):
        raise Unfit
    own = piece.renamed(new)
    if "array" in shadow.type_of(piece, statement):
        loops = [*map(draft.written, draft.parameters[piece.root].type.array)]
        if piece.indices:
            raise Unfit
        setting = over_elements(
            draft,
            loops,
            lambda at: f"{piece}{at} = {times(minus(own + at, location), scale, '/')};",
        )
    else:
        setting = f"{piece} = {times(minus(own, location), scale, '/')};"
    adjustment = f"target += -num_elements({piece}) * log({scale});"
    return setting, adjustment, (own, f"normal({location}, {scale})")


def _free_standing(draft: Draft, scaled: Scaled) -> str:
    kept = set(draft.declared_in("transformed parameters"))
    scale = written_out(draft, read(scaled.scale), lambda name: name not in kept)
    if scale.names() & scaled.statement.counters:
        raise Unfit
    return str(scale)


def _unmixed(
    draft: Draft, shadow: Draft, name: str, new: str, scaled: Scaled, partners: tuple[str, ...]
) -> Part:
    lower, shape = _free_standing(shadow, scaled), draft.shape(name)
    mean = f"[{', '.join(partners)}]'" if partners else "0"
    if len(shape) == 1:
        setting = f"{name} = mdivide_left_tri_low({lower}, {minus(new, (partners or ['0'])[0])});"
        return setting, f"target += -sum(log(diagonal({lower})));", None
    (at,), use, is_array = draft.counters(1), scaled.use, bool(draft.parameters[name].type.array)
    by_column = not is_array and not (len(use.indices) == 1 or lower.endswith("'"))
    by_column &= not (use.indices and use.indices[-1].kind in ("blank", "range"))
    place, count = (f"[:, {at}]", shape[1]) if by_column else (f"[{at}]", shape[0])
    turn = "" if by_column or draft.parameters[name].type.kind == "vector" else "'"
    value = f"mdivide_left_tri_low({lower}, {minus(new + place + turn, mean)}){turn}"
    setting = over_elements(draft, [count], lambda _: f"{name}{place} = {value};")
    return setting, f"target += -{times(count, f'sum(log(diagonal({lower})))')};", None


def _swaps(draft: Draft, name: str, found: list[Scaled]) -> Iterator[Form]:
    for is_restated in (True, False):
        yield partial(_swapped, draft, name, found, is_restated)


def _fixed(draft: Draft, statement: Statement, name: str) -> Scaled:
    """A term whose scale is no parameter, as at the start of a walk."""
    assert statement.value
    for _, term in draft.code(statement.value).terms():
        factors = term.factors()
        if len(own := [each for each in factors if each.root == name]) == 1:
            scale = " * ".join(atom(each) for each in factors if each not in own) or "1"
            return Scaled(statement, term, own[0], scale, False)
    raise Unfit


def _swapped(draft: Draft, name: str, found: list[Scaled], is_restated: bool) -> Draft:
    """Where the program sets `effect = rest + scale * z`, the effect and z change places."""
    effect = draft.declared_in("transformed parameters").get(found[0].statement.written)
    if effect is None or effect.type.limits:
        raise Unfit
    by_statement = {each.statement: each for each in found}
    found = [by_statement.get(it) or _fixed(draft, it, name) for it in draft.setters(effect.name)]
    edits, adjustments = Edits(draft), {}
    old = f"{draft.type_text(draft.parameters[name].type)} {name}"
    edits.redeclare(name, f"{draft.type_text(effect.type)} {effect.name};")
    if effect.value is None:
        edits.replace(effect, f"{old};")
    for statement, product, use, scale, is_matrix in found:
        node = statement.node
        assert statement.value
        terms = draft.code(statement.value).terms()
        rest = added(term for term in terms if term[1].node is not product.node)
        if is_matrix or len(terms) != len(read(rest).terms()) + (rest != "0"):
            raise Unfit
        left = draft.written(node.left) if isinstance(node, Assignment) else effect.name
        is_one = draft.is_scalar(scale, statement)
        value = times(minus(left, rest), scale, "/" if is_one else "./")
        edits.replace(node, f"{old if isinstance(node, Declaration) else use} = {value};")
        count = "1" if not is_one or draft.is_scalar(use, statement) else f"num_elements({use})"
        if draft.moved_by(read(scale)):
            adjustments[statement] = f"target += -{times(count, f'log({scale})')};"
    priors = _priors(draft, name)
    if not is_restated:
        edits.append("model", f"{JACOBIAN.format(effect.name)}\n{sliced(draft, adjustments)}")
    elif len(found) == len(priors) == 1 and is_alone(priors[0], draft):
        code = statement_for(priors[0], left, f"normal({rest}, {scale})")
        is_inside = found[0].statement.counters <= priors[0].statement.counters
        placed = code if is_inside else sliced(draft, {found[0].statement: code})
        edits.replace_statement(priors[0].statement, placed)
    else:
        raise Unfit
    return edits.done()
