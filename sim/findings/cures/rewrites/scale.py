"""`scale`: a predictor that is far from zero, or very large. Its cure is to sample the coefficients
of centred and scaled predictors, or of orthogonal ones. The priors stay where they were."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from samplers.formatting import figure, listed
from sim.findings.case import variable
from sim.findings.cures.change import Change
from sim.findings.cures.rewrites import Rewrite
from sim.findings.cures.rewrites.predictors import Predictor, predictors
from sim.findings.cures.survey import MOST_COUPLED, Survey
from sim.findings.cures.text.code import Code, Unfit, is_number, read
from sim.findings.cures.text.draft import ELEMENTWISE, Draft
from sim.findings.cures.text.edits import Edits
from sim.findings.cures.text.elements import over_elements, shifted

_COLLINEAR = 100.0  # a variance inflation factor: ten times the sd that the column would have alone
_FOLLOWS = 0.25  # how nearly an intercept must move by a predictor's mean, as its slope does by 1

Regression = tuple[tuple[str, ...], list[Predictor]]  # intercepts, and the predictors beside them


def suspect(draft: Draft, survey: Survey) -> Iterator[Rewrite]:
    found = [it for it in predictors(draft) if survey.has(it.coefficient.root) and it.sds.any()]
    if not found or survey.target.dim > MOST_COUPLED:
        return
    regressions = _regressions(draft, survey, found)
    awkward = [each for each in found if each.is_far or each.is_large]
    tangled = [each for each in regressions if _inflation(each[1]) > _COLLINEAR]
    if awkward and not any(_is_duplicated(each) for _, each in tangled):
        action = f"centre and scale {listed(list(dict.fromkeys(it.label for it in awkward)))}"
        yield Rewrite(_scale(awkward, action), [partial(_standardised, draft, regressions)])
    for regression in tangled:
        labels = listed(list(dict.fromkeys(each.label for each in regression[1])))
        action = f"sample the coefficients of {labels} by a QR decomposition"
        is_scale = awkward and not _is_duplicated(regression[1])
        change = _scale(awkward, action) if is_scale else _ridge(regression[1], labels, action)
        yield Rewrite(change, [partial(_orthogonal, draft, regression)])


def _scale(awkward: list[Predictor], action: str) -> Change:
    def oddness(each: Predictor) -> np.ndarray:
        sds = np.where(each.sds > 0, each.sds, np.nan)
        return np.nan_to_num(np.fmax(np.abs(each.means) / sds, np.fmax(sds, 1 / sds) / 10))

    awkward = sorted(awkward, key=lambda each: -oddness(each).max())
    worst = awkward[0]
    at = int(oddness(worst).argmax())
    label = f"{worst.label}[:, {at + 1}]" if worst.is_matrix else worst.label
    fault = (
        f"The predictor {label} has a mean of {figure(float(worst.means[at]))} and an sd of "
        f"{figure(float(worst.sds[at]))}. Stan starts every coefficient between −2 and 2, and "
        "learns only one width for each, so it needs predictors that are centred and near 1."
    )
    title = f"The predictor {label} is {'far from zero' if worst.is_far else 'on an extreme scale'}"
    names = tuple(dict.fromkeys(each.coefficient.root for each in awkward))
    lines = tuple(sorted({line for each in awkward for line in each.lines}))
    return Change("scale", title, names, fault, action, lines)


def _ridge(found: list[Predictor], labels: str, action: str) -> Change:
    names = tuple(dict.fromkeys(each.coefficient.root for each in found))
    fault = (
        f"The predictors ({labels}) are nearly collinear, so the data tell only combinations of "
        "their coefficients."
    )
    lines = tuple(sorted({line for each in found for line in each.lines}))
    return Change("ridge", f"A ridge in {listed(names)}", names, fault, action, lines)


def _varying(found: list[Predictor]) -> np.ndarray:
    columns = [each.values[:, each.sds > 0] for each in found]
    design = np.hstack([each for each in columns if len(each) == len(columns[0])])
    return (design - design.mean(axis=0)) / design.std(axis=0)


def _inflation(found: list[Predictor]) -> float:
    design = _varying(found)
    return 1 / max(float(np.linalg.eigvalsh(design.T @ design / len(design))[0]), 1e-300)


def _is_duplicated(found: list[Predictor]) -> bool:
    """Whether the collinearity is more than a far predictor has with its own powers or products."""
    design = _varying(found)
    raw = np.hstack([it.values[:, it.sds > 0] for it in found if len(it.values) == len(design)])
    made = set()
    for pair in [*combinations(range(raw.shape[1]), 2), *((at, at) for at in range(raw.shape[1]))]:
        product = raw[:, pair[0]] * raw[:, pair[1]]
        fits = np.abs(design.T @ (product - product.mean())) / (len(raw) * product.std())
        made |= set(np.flatnonzero(fits > 1 - 1e-12).tolist()) - set(pair)
    rest = np.delete(design, sorted(made), axis=1)
    return bool(np.linalg.eigvalsh(rest.T @ rest / len(rest))[0] < 1 / _COLLINEAR)


def _regressions(draft: Draft, survey: Survey, found: list[Predictor]) -> list[Regression]:
    """An intercept is whatever makes up for a change in a slope, by the mean of its predictor."""
    slopes = {str(each): _places(survey, each) for each in _slopes(found)}
    taken = {at for places in slopes.values() for at in places}
    others = {
        label: places
        for label, places in _locations(draft, survey).items()
        if taken.isdisjoint(places)
    }
    rest = sorted({at for places in others.values() for at in places})
    precision, groups = survey.precision, dict[tuple[str, ...], list[Predictor]]()
    for each in found:
        at = int(np.argmax(np.abs(each.means) / np.where(each.sds > 0, each.sds, np.inf)))
        slope = _places(survey, each.coefficient)[at]
        moves = np.zeros(len(precision))
        moves[rest] = np.linalg.lstsq(precision[np.ix_(rest, rest)], precision[rest, slope])[0]
        moves *= _rates(draft, survey) / _rates(draft, survey)[slope]
        follow = [
            label
            for label, places in others.items()
            if _is_near(
                -moves[places[:1]] if _is_cut(draft, label) else moves[places], each.means[at]
            )
        ]
        whole = tuple(it for it in follow if variable(it) not in set(follow) - {it})
        groups.setdefault(whole, []).append(each)
    if len(groups) == 2 and () in groups:  # a centred predictor tells nothing of its intercept
        (intercepts,) = filter(None, groups)
        size = len(groups[intercepts][0].values)
        groups[intercepts] += [each for each in groups[()] if len(each.values) == size]
        groups[()] = [each for each in groups[()] if len(each.values) != size]
    return [(intercepts, members) for intercepts, members in groups.items() if members]


def _is_cut(draft: Draft, label: str) -> bool:
    """Cutpoints move against an intercept, and all of them by their first coordinate."""
    return draft.parameters[read(label).root].type.kind == "ordered"


def _is_near(moves: np.ndarray, mean: float) -> bool:
    return bool(abs(np.median(moves) - mean) < _FOLLOWS * abs(mean))


def _rates(draft: Draft, survey: Survey) -> np.ndarray:
    """How fast each parameter moves with its coordinate, which is not 1 if it has bounds."""
    rates, point = np.ones(survey.target.dim), survey.typical[0]
    ends = survey.target.reported(np.array([point, point + 1e-6]))
    for name in filter(survey.has, draft.parameters):
        if draft.bounds(name):
            rates[survey.coordinates(name)] = (
                np.diff(ends[:, survey.columns(name)], axis=0)[0] / 1e-6
            )
    return rates


def _slopes(found: list[Predictor]) -> Iterator[Code]:
    for each in found:
        if each.is_matrix:
            yield from (read(f"{each.coefficient}[{at + 1}]") for at in np.flatnonzero(each.sds))
        else:
            yield each.coefficient


def _places(survey: Survey, code: Code) -> list[int]:
    places = survey.coordinates(code.root).ravel().tolist()
    return [places[int(code.indices[0].word) - 1]] if code.indices else places


def _locations(draft: Draft, survey: Survey) -> dict[str, list[int]]:
    """Parameters that could be an intercept, whole or by element, with their coordinates."""
    found = {}
    for name in filter(survey.has, draft.parameters):
        declared = draft.parameters[name].type
        if declared.kind in (*ELEMENTWISE, "ordered"):
            found[name] = survey.coordinates(name).ravel().tolist()
            if len(declared.shape) == 1 and declared.kind != "ordered":
                found |= {f"{name}[{at + 1}]": [place] for at, place in enumerate(found[name])}
    return found


def _standardised(draft: Draft, regressions: list[Regression]) -> Draft:
    edits, settings, moved = Edits(draft), list[str](), dict[str, str]()
    for intercepts, found in regressions:
        shifts = []
        for each in (it for it in found if it.is_far or it.is_large):
            mean, sd = _summarise(draft, edits, each, found, bool(intercepts))
            slope, name = each.coefficient, each.coefficient.root
            own = slope.renamed(moved.setdefault(name, draft.fresh(f"{name}_scaled")))
            if each.is_matrix:
                is_array = bool(draft.parameters[name].type.array)
                value = f"to_array_1d(to_vector({own}) ./ {sd})" if is_array else f"{own} ./ {sd}"
                shifts.append(f"dot_product({mean}, {f'to_vector({name})' if is_array else name})")
            else:
                value = f"{own} / {sd}"
                shifts.append(f"{slope} * {mean}")
            settings.append(f"{slope} = {value};")
        settings += _shifted(draft, intercepts, shifts, moved)
    return _finished(draft, edits, moved, settings)


def _summarise(
    draft: Draft, edits: Edits, each: Predictor, beside: list[Predictor], is_centred: bool
) -> tuple[str, str]:
    """Adds the predictor's mean and width to the transformed data, and gives their names."""
    is_own = sum(it.label == each.label for it in beside) == 1 and read(each.data).kind != "index"
    stem = each.label if is_own else f"x_{str(each.coefficient).replace('[', '').rstrip(']')}"
    mean, sd = draft.fresh(f"{stem}_mean"), draft.fresh(f"{stem}_scale")
    width = "sd({0})" if is_centred else "sqrt(mean(square({0})))"
    if not each.is_matrix:
        lines = [f"real {mean} = mean({each.data});"] if is_centred else []
        edits.append(
            "transformed data", "\n".join([*lines, f"real {sd} = {width.format(each.data)};"])
        )
        return mean, sd
    size, (at,) = draft.shape(each.coefficient.root)[0], draft.counters(1)
    column = f"col({each.data}, {at})"
    lines = [f"{mean}[{at}] = mean({column});"] if is_centred else []
    lines += [f"{sd}[{at}] = {width.format(column)};"]
    if not each.sds.all():
        lines = [f"if (sd({column}) > 0) {{", *(f"  {line}" for line in lines), "}"]
    starts = [f"vector[{size}] {mean} = zeros_vector({size});"] if is_centred else []
    starts += [f"vector[{size}] {sd} = ones_vector({size});"]
    loop = over_elements(draft, [size], lambda _: "\n".join(lines))
    edits.append("transformed data", "\n".join([*starts, loop]))
    return mean, sd


def _shifted(
    draft: Draft, intercepts: tuple[str, ...], shifts: list[str], moved: dict[str, str]
) -> list[str]:
    lines = []
    for intercept in map(read, intercepts if shifts else ()):
        name = intercept.root
        own = moved.setdefault(name, draft.fresh(f"{name}_centred"))
        terms = [(1 if _is_cut(draft, name) else -1, each) for each in shifts]
        lines.append(shifted(draft, intercept, own, terms))
    return lines


def _finished(draft: Draft, edits: Edits, moved: dict[str, str], settings: list[str]) -> Draft:
    """A slope keeps a bound of zero. Any other bound is left to reject what passes it."""
    declared, starts = {}, []
    for name, own in moved.items():
        bounds = draft.bounds(name)
        is_signed = own.endswith("_scaled") and all(is_number(it, 0) for it in bounds.values())
        kept = bounds if is_signed else {}
        declared[name] = [f"{draft.type_text(draft.parameters[name].type, **kept)} {own};"]
        if not any(it.startswith(f"{name} = ") or f"\n  {name}[" in it for it in settings):
            starts.append(f"{name} = {own};")
    edits.derive(declared, "\n".join([*starts, *settings]))
    return edits.done()


def _orthogonal(draft: Draft, regression: Regression) -> Draft:
    intercepts, found = regression
    found = [each for each in found if len(each.values) == len(found[0].values)]
    edits, moved = Edits(draft), dict[str, str]()
    slopes, columns = [], []
    for each in found:
        moved.setdefault(name := each.coefficient.root, draft.fresh(f"{name}_qr"))
        if not each.is_matrix or each.sds.all():
            slopes.append(each.coefficient)
            columns.append(each.data)
        elif (each.sds[1:] > 0).all():
            slopes.append(read(f"{name}[2:]"))
            columns.append(f"{each.data}[:, 2:]")
        else:
            raise Unfit
    widths = [int((each.sds > 0).sum()) for each in found]
    size = f"cols({columns[0]})" if len(found) == 1 else str(sum(widths))
    means, inverse = _decompose(draft, edits, columns, size, bool(intercepts))
    own = [each.renamed(moved[each.root]) for each in slopes]
    joint = own[0] if len(own) == 1 else f"[{', '.join(own)}]'"
    if len(own) > 1 and any(each.is_matrix for each in found):
        joint = _appended("append_row", own)
    settings, first = [], 1
    for slope, width, each in zip(slopes, widths, found, strict=True):
        rows = f"[{first}:{first + width - 1}]" if each.is_matrix else f"[{first}]"
        settings.append(f"{slope} = {inverse}{rows if len(found) > 1 else ''} * {joint};")
        first += width
    shift = f"dot_product({means}, {slopes[0] if len(own) == 1 else f'{inverse} * {joint}'})"
    return _finished(draft, edits, moved, [*settings, *_shifted(draft, intercepts, [shift], moved)])


def _appended(function: str, codes: list[str]) -> str:
    return f"{function}({codes[0]}, {_appended(function, codes[1:])})" if codes[1:] else codes[0]


def _decompose(
    draft: Draft, edits: Edits, columns: list[str], size: str, is_centred: bool
) -> tuple[str, str]:
    """Adds the design's means and the inverse of its R to the transformed data."""
    design, means, inverse = map(draft.fresh, ("design", "design_mean", "R_inverse"))
    (at,), rows = draft.counters(1), f"rows({columns[0]})"
    lines = [f"matrix[{rows}, {size}] {design} = {_appended('append_col', columns)};"]
    if is_centred:
        centring = f"{means}[{at}] = mean({design}[:, {at}]);\n{design}[:, {at}] -= {means}[{at}];"
        lines += [f"vector[{size}] {means};", over_elements(draft, [size], lambda _: centring)]
    factor = f"cholesky_decompose(crossprod({design}) / {rows})'"
    lines += [f"matrix[{size}, {size}] {inverse} = inverse({factor});"]
    edits.append("transformed data", "\n".join(lines))
    return means, inverse
