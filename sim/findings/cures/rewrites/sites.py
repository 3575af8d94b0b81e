"""A statement that gives a parameter a distribution, rewritten about a standardised one."""

from collections.abc import Callable
from typing import NamedTuple

from sim.findings.cures.text.code import (
    Code,
    Unfit,
    added,
    atom,
    counted_on,
    headed,
    is_number,
    minus,
    plus,
    read,
    times,
)
from sim.findings.cures.text.densities import Density
from sim.findings.cures.text.draft import Draft
from sim.findings.cures.text.elements import element, over_elements, run_of, unwrapped, written_out


class Family(NamedTuple):
    """Templates in a distribution's arguments. On the link's scale it has about this location and
    scale; and if it has them exactly, `standard` is the distribution of what is left."""

    location: str
    scale: str
    standard: str = ""
    link: str = ""


_SHIFTED = ("cauchy", "double_exponential", "logistic", "gumbel")
FAMILIES = {
    **{name: Family("{0}", "{1}", f"{name}(0, 1)") for name in _SHIFTED},
    "normal": Family("{0}", "{1}", "std_normal()"),
    "student_t": Family("{1}", "{2}", "student_t({0}, 0, 1)"),
    "skew_normal": Family("{0}", "{1}", "skew_normal(0, 1, {2})"),
    "exponential": Family("0", "inv({0})", "exponential(1)"),
    "lognormal": Family("{0}", "{1}", "std_normal()", "log"),
    "weibull": Family("log({1})", "inv({0})", link="log"),
    "gamma": Family("log({0}) - log({1})", "inv_sqrt({0})", link="log"),
    "inv_gamma": Family("log({1}) - log({0})", "inv_sqrt({0})", link="log"),
    "beta": Family("log({0}) - log({1})", "sqrt(inv({0}) + inv({1}))", link="logit"),
    "beta_proportion": Family("logit({0})", "inv_sqrt({1} * {0} * (1 - {0}))", link="logit"),
}
_INVERSES = {"log": "exp", "logit": "inv_logit"}


class Site(NamedTuple):
    """`part` of a parameter is about `location` + `scale` × a standardised one, on `link`'s scale.
    All three are single numbers within the loops that `around` writes, unless `is_whole`."""

    density: Density
    part: Code
    location: str
    scale: str
    standard: str
    link: str
    around: Callable[[str], str]
    is_whole: bool = False

    @property
    def is_recursive(self) -> bool:
        return self.part.root in read(plus(self.location, self.scale)).names()

    def value(self, draft: Draft, raw: str) -> str:
        """Of `part`, from the standardised parameter of that name."""
        is_one = not self.is_whole or draft.is_scalar(self.scale, self.density.statement)
        spread = times(self.scale, self.part.renamed(raw), "*" if is_one else ".*")
        value = plus(self.location, spread)
        return f"{_INVERSES[self.link]}({value})" if self.link else value

    def adjustment(self, draft: Draft, lost: int = 0) -> str:
        """The log Jacobian. A constraint on the parameter has `lost` it some dimensions."""
        part, term = self.part, f"log({self.scale})"
        if self.is_whole and draft.is_scalar(self.scale, self.density.statement):
            term = times(counted_on((1, f"num_elements({part})"), (-1, lost)), term)
        lines = [f"target += {term};"]
        if self.link:
            lines += [
                f"target += log({part}){f' + log1m({part})' if self.link == 'logit' else ''};"
            ]
        return self.around("\n".join(lines))


def subject(draft: Draft, density: Density) -> Code:
    """What has the distribution, with the working that leads to it written out."""
    return unwrapped(written_out(draft, density.left, lambda _: True))


def site_of(draft: Draft, density: Density, name: str, by_element: bool = False) -> Site:
    statement, left, family = density.statement, subject(draft, density), density.distribution
    found = FAMILIES[family]
    arguments, link = [*density.arguments], found.link
    if left.is_call(*_INVERSES) and not link:
        link, left = left.word, left.parts[0]
    is_recursive = name in draft.moved_by(*arguments)
    kinds = {draft.type_of(each, statement) for each in (left, *arguments)}
    is_plain = len(kinds - {"real"}) == 1 and not any("array" in kind for kind in kinds)
    around: Callable[[str], str] = str
    is_whole = is_plain and left.root == name and not (is_recursive or by_element)
    is_whole &= bool(found.standard)
    if not (is_whole or kinds == {"real"}):
        around, left, arguments = _in_loops(draft, density, name, left)
    if is_recursive:
        left, *arguments = (
            written_out(draft, each, lambda it: name in draft.sources([it]) and _is_kept(draft, it))
            for each in (left, *arguments)
        )
    texts = [str(it) if family not in ("beta_proportion",) else atom(it) for it in arguments]
    location, scale, standard = (each.format(*texts) for each in found[:3])
    (sign, part), *rest = sorted(left.terms(), key=lambda it: _lateness(it[1], name), reverse=True)
    if part.root != name or (rest and link):
        raise Unfit
    location = added([(sign, location), *((-sign * by, term) for by, term in rest)])
    if found.link != link or density.is_truncated:
        standard = ""
    return Site(density, part, location, scale, standard, link, around, is_whole)


def _is_kept(draft: Draft, name: str) -> bool:
    """Whether it is worked out whole beforehand, and not within the loop that uses it."""
    return name in draft.declared_in("transformed parameters", "model")


def _lateness(term: Code, name: str) -> tuple[bool, int]:
    """In a difference such as `x[t] - x[t - 1]`, the latest element is the one to solve for."""
    steps = (each for index in term.indices for each in index.terms())
    return term.root == name, sum(by * int(it.word) for by, it in steps if it.kind == "number")


def _in_loops(
    draft: Draft, density: Density, name: str, left: Code
) -> tuple[Callable[[str], str], Code, list[Code]]:
    statement = density.statement
    if left.word == name and len(shape := draft.shape(name)) > 1:
        place = f"[{', '.join(draft.counters(len(shape), statement))}]"
        return (
            lambda line: over_elements(draft, shape, lambda _: line, statement),
            read(name + place),
            [*density.arguments],
        )
    own = next((term for _, term in left.terms() if name in term.names()), left)
    run, (counter,) = run_of(draft, own), draft.counters(1, statement)
    at = counted_on((1, counter), (-1, run.first), (1, 1))
    left, *arguments = (
        read(element(draft, statement, it, at)) for it in (left, *density.arguments)
    )
    head = f"for ({counter} in {run.first}:{run.last})"
    return lambda line: headed(head, [line]), left, arguments


def softened(site: Site, raw: str, bounds: dict[str, str]) -> tuple[str, str]:
    """The setting and its log Jacobian, for a bounded parameter. Away from its bounds it is the
    usual one, and near them it flattens so as to stay inside."""
    part, scale, own = site.part, atom(site.scale), site.part.renamed(raw)

    def past(bound: str) -> str:
        return plus(times(minus(site.location, bound), scale, "/"), own)

    lower, upper = bounds.get("lower"), bounds.get("upper")
    slopes = [f"log({site.scale})"]
    if lower is not None:
        inside = f"log1p_exp({past(lower)})"
        slopes += [f"log_inv_logit({past(lower)})"]
        if upper is not None:
            inside += f" - log1p_exp({past(upper)})"
            slopes += [f"log1m_inv_logit({past(upper)})"]
            slopes += [f"log1m_exp({times(minus(lower, upper), scale, '/')})"]
        value = plus(lower, times(scale, inside))
    else:
        assert upper is not None
        value = minus(upper, times(scale, f"log1p_exp(-{atom(past(upper))})"))
        slopes += [f"log1m_inv_logit({past(upper)})"]
    return site.around(f"{part} = {value};"), site.around(f"target += {plus(*slopes)};")


def is_at_zero(site: Site) -> bool:
    return is_number(site.location, 0)


def statement_for(density: Density, left: str, distribution: str) -> str:
    """In the author's own style: with `~`, or as a term."""
    if density.call is None:
        return f"{left} ~ {distribution};"
    call = read(distribution)
    given = f" | {', '.join(map(str, call.parts))}" if call.parts else ""
    suffix = density.call.word.rpartition("_")[2]
    return f"target += {call.word}_{suffix}({left}{given});"


def is_alone(density: Density, draft: Draft) -> bool:
    """Whether its statement adds it to the log density, and does nothing else."""
    statement = density.statement
    if density.call is None:
        return True
    assert statement.value
    return statement.written == "target" and draft.code(statement.value).node is density.call.node
