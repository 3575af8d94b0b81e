"""Non-centre one parameter whose distribution has a location and a scale."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from sim.findings.cures.rewrites import Form
from sim.findings.cures.rewrites.sites import (
    Site,
    is_alone,
    is_at_zero,
    site_of,
    softened,
    statement_for,
)
from sim.findings.cures.text.code import Unfit, as_kind, is_number
from sim.findings.cures.text.densities import Density
from sim.findings.cures.text.draft import Draft
from sim.findings.cures.text.edits import Edits
from sim.findings.cures.text.slices import sliced

JACOBIAN = "// The Jacobian of the change to {}"


@dataclass(frozen=True)
class Noncentring:
    draft: Draft
    shadow: Draft  # in which the densities are found; it may have functions written out
    name: str
    densities: list[Density]
    softly: bool = False  # keep a bounded parameter inside, rather than reject what strays
    is_anchored: bool = False  # sample a walk's mean, which the data tell, and not its start

    @property
    def raw(self) -> str:
        return self.draft.fresh(f"{self.name}_raw")

    @property
    def bounds(self) -> dict[str, str]:
        return self.draft.bounds(self.name)

    def forms(self) -> Iterator[Form]:
        for by_element in (False, True):
            for is_covered in (True, False):
                if self.shadow is self.draft:
                    yield partial(self._written, by_element, is_covered, True)
                yield partial(self._written, by_element, is_covered, False)

    def sites(self, by_element: bool) -> list[Site]:
        return [site_of(self.shadow, each, self.name, by_element) for each in self.densities]

    def _written(self, by_element: bool, is_covered: bool, is_restated: bool) -> Draft:
        """`is_covered` supposes that the sites set every element. `is_restated` gives the new
        parameter the distribution, in place of a Jacobian."""
        draft, shadow, raw, edits = self.draft, self.shadow, self.raw, Edits(self.draft)
        sites, declared = self.sites(by_element), draft.parameters[self.name].type
        is_linked = any(site.link for site in sites)
        is_scaled = not is_linked and all(map(is_at_zero, sites))
        is_scaled &= all(is_number(bound, 0) for bound in self.bounds.values())
        lost = int(declared.kind == "sum_to_zero_vector")
        settings = {it: it.around(f"{it.part} = {it.value(shadow, raw)};") for it in sites}
        adjustments = {site: site.adjustment(shadow, lost) for site in sites}
        if self.softly and self.bounds and not (is_linked or is_scaled):
            if is_restated or not by_element:
                raise Unfit
            for site in sites:
                settings[site], adjustments[site] = softened(site, raw, self.bounds)
        steps = [] if is_covered else [f"{self.name} = {raw};"]
        steps += [in_order(shadow, settings)]
        if self.is_anchored:
            whole = self.name if declared.kind == "vector" else f"to_vector({self.name})"
            moved = as_kind(declared.kind, f"{whole} - mean({self.name}) + {self.name}[1]")
            steps += [f"{self.name} = {moved};  // so that {raw}[1] sets the mean"]
        kept = self.bounds if is_scaled else {}
        edits.derive({self.name: [f"{draft.type_text(declared, **kept)} {raw};"]}, "\n".join(steps))
        if not is_restated:
            placed = {site.density.statement: code for site, code in adjustments.items()}
            edits.append("model", f"{JACOBIAN.format(raw)}\n{sliced(shadow, placed)}")
            return edits.done()
        for site in sites:
            if not (site.standard and is_alone(site.density, draft)):
                raise Unfit
            density, own = site.density, site.part.renamed(raw)
            if density.left.root == self.name or _is_reshaped(density, self.name):
                code = statement_for(
                    density, density.left.substituted({self.name: raw}), site.standard
                )
            else:
                code = site.around(statement_for(density, own, site.standard))
            edits.replace_statement(density.statement, code)
        return edits.done()


def in_order(draft: Draft, settings: dict[Site, str]) -> str:
    """A walk's first steps are set before those that follow from them, wherever they stand."""
    groups = (
        {it.density.statement: code for it, code in settings.items() if it.is_recursive == later}
        for later in (False, True)
    )
    return "\n".join(sliced(draft, group) for group in groups if group)


def _is_reshaped(density: Density, name: str) -> bool:
    left = density.left
    return left.is_call("to_vector", "head", "tail", "segment") and left.parts[0].root == name
