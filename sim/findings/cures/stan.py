"""A Stan program as something that cures can be tried on."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Self

from samplers.core.records import Array
from sim.findings.cures import check
from sim.findings.cures.change import UNWORKABLE, Group, Proposal, gathered
from sim.findings.cures.rewrites import (
    Rewrite,
    boundary,
    combinations,
    contrasts,
    discontinuity,
    first_written,
    funnel,
    improper,
    inverted_funnel,
    jacobian,
    modes,
    ridge,
    scale,
    whitening,
)
from sim.findings.cures.survey import Survey
from sim.findings.cures.text.code import Unfit
from sim.findings.cures.text.draft import Draft
from sim.models.source import Source
from sim.models.stan.data import conformed
from sim.models.stan.target import target_of
from sim.targets.target import Target

# If two cures work, the earlier names the cause. Those that the runtime can prove come first.
SUSPECTS: tuple[Callable[[Draft, Survey], Iterator[Rewrite]], ...] = (
    boundary.suspect,
    ridge.suspect_flat,
    partial(contrasts.suspect, is_flat=True),
    improper.suspect,
    modes.suspect,
    funnel.suspect,
    scale.suspect,
    inverted_funnel.suspect,
    ridge.suspect,
    contrasts.suspect,
    combinations.suspect,
)
LAST_RESORTS = (
    funnel.suspect_further,
    whitening.suspect,
    improper.suspect_further,
)


class StanVersion:
    def __init__(self, source: Source, draft: Draft) -> None:
        self.source, self.draft = source, draft

    @classmethod
    def of(cls, target: Target) -> Self | None:
        """None if the grammar does not take the program."""
        assert target.source
        text = target.source.stan_text()
        try:
            version = cls(target.source, Draft(text.text, conformed(target.source, text)))
        except Unfit:
            return None
        version.target = target
        return version

    @cached_property
    def target(self) -> Target:
        return target_of(self.source)

    @property
    def text(self) -> str:
        return self.draft.text

    def silent_faults(self, survey: Callable[[], Survey | None]) -> list[Proposal]:
        found = gathered(jacobian.suspect(self.draft))[:1]
        if not found and discontinuity.has_suspects(self.draft) and (seen := survey()):
            found = gathered(discontinuity.suspect(self.draft, seen))
        return [Proposal(it.change, partial(self._made, it, None)) for it in found]

    def proposals(self, survey: Survey) -> Iterator[Group]:
        for suspect in (*SUSPECTS, *LAST_RESORTS):
            found = gathered(suspect(self.draft, survey))
            proposals = [Proposal(it.change, partial(self._made, it, survey)) for it in found]
            if proposals:
                yield Group(proposals, suspect in LAST_RESORTS)

    def difference(self, before: Self, points_before: Array, points: Array) -> str:
        return check.difference(before.draft, self.draft, points_before, points)

    def _made(self, rewrite: Rewrite, survey: Survey | None) -> "StanVersion | None":
        def is_good(new: Draft) -> bool:
            is_meant = rewrite.change.assumes or survey is None
            return bool(is_meant or (survey and check.seems_same(self.draft, new, survey.points)))

        try:
            draft = first_written(rewrite.forms, is_good)
        except UNWORKABLE:
            return None
        return StanVersion(
            self.source.model_copy(update={"text": draft.text, "includes": ()}), draft
        )
