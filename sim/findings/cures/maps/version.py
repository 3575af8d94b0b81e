"""A Python or PyMC model as something that cures can be tried on."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Self

from samplers.core.records import Array
from sim.findings.cures.change import Group, Proposal, gathered
from sim.findings.cures.maps import comparison
from sim.findings.cures.maps.idioms.idiom import Idiom
from sim.findings.cures.maps.idioms.python import PythonIdiom
from sim.findings.cures.maps.kinds import Map
from sim.findings.cures.maps.mapped import mapped
from sim.findings.cures.maps.suspects import Remap, boundary, funnel, improper, linear, modes
from sim.findings.cures.survey import Survey
from sim.models.source import Held, Source
from sim.straightened import straightened
from sim.targets.target import Target

# If two cures work, the earlier names the cause. Those that the density can prove come first.
SUSPECTS: tuple[Callable[[Idiom, Survey], Iterator[Remap]], ...] = (
    boundary.suspect,
    linear.suspect_flat,
    improper.suspect,
    modes.suspect,
    funnel.suspect,
    funnel.suspect_inverted,
    linear.suspect_level,
    linear.suspect,
)
LAST_RESORTS = (funnel.suspect_further,)


class _Mapped(Held):
    """A cured model. It holds its version, so that it can be diagnosed in its turn."""

    def __init__(self, name: str, version: "MapVersion") -> None:
        super().__init__(name, lambda _: version.target)
        self.version = version


class MapVersion:
    def __init__(self, target: Target, idiom: Idiom, text: str) -> None:
        self.target, self.idiom, self.text = target, idiom, text

    @classmethod
    def of(cls, target: Target) -> "MapVersion":
        assert target.source
        if isinstance(held := target.source.held, _Mapped):
            return held.version
        if target.pymc_model is None:
            return cls(target, PythonIdiom.of(target), target.source.text)
        from sim.findings.cures.maps.idioms.pymc import PymcIdiom

        return cls(target, PymcIdiom.of(target), target.source.text)

    @property
    def source(self) -> Source:
        assert self.target.source
        return self.target.source

    def silent_faults(self, survey: Callable[[], Survey | None]) -> list[Proposal]:
        """Only a syntax tree shows those."""
        return []

    def proposals(self, survey: Survey) -> Iterator[Group]:
        for suspect in (*SUSPECTS, *LAST_RESORTS):
            if found := gathered(suspect(self.idiom, survey)):
                proposals = [Proposal(it.change, partial(self.after, it)) for it in found]
                yield Group(proposals, suspect in LAST_RESORTS)

    def difference(self, before: Self, points_before: Array, points: Array) -> str:
        return comparison.difference(before.target, self.target, points_before, points)

    def after(self, remap: Remap) -> "MapVersion":
        change, through, idiom = remap
        if isinstance(through, Map):
            target = mapped(self.target, through, idiom.space.sampled)
        else:
            target = straightened(self.target, through)
        version = MapVersion(target, idiom, f"{self.text}\n# {change.action}")
        source = self.source.model_copy(update={"held": _Mapped(self.source.name, version)})
        version.target = replace(target, source=source)
        return version
