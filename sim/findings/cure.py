"""A cured model, with the proof."""

import difflib
import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Self

from samplers.formatting import UNDEFINED, figure

if TYPE_CHECKING:
    from sim.models.source import Source
    from sim.posterior import Posterior
    from sim.report import Report


class Scores(NamedTuple):
    """NaN where a run does not tell."""

    divergences: float
    r_hat: float
    least_ess: float
    gradients_per_draw: float  # per effective draw
    failure: str = ""  # why there are no draws

    @classmethod
    def of(cls, report: "Report") -> Self:
        if not report.draws:
            failure = (
                f"{report.unstarted} chains cannot start" if report.unstarted > 1 else "it stops"
            )
            failure = "a chain cannot start" if report.unstarted == 1 else failure
            return cls(math.nan, math.nan, math.nan, math.nan, failure)
        divergences = report.divergences if "divergent" in report.statistics else math.nan
        is_known = report.gradients and report.least_ess
        cost = report.gradients / report.least_ess if is_known else math.nan
        return cls(divergences, report.worst_r_hat, report.least_ess, cost)

    @property
    def cells(self) -> tuple[str, ...]:
        """Under `Cure.HEADER`."""
        if self.failure:
            return (self.failure, UNDEFINED, UNDEFINED, UNDEFINED)
        forms = ("{:,.0f}", "{:.3f}", "{:,.0f}")
        cells = (
            form.format(value) if math.isfinite(value) else figure(value)
            for form, value in zip(forms, self[:3], strict=True)
        )
        return (*cells, figure(self.gradients_per_draw))


@dataclass(frozen=True, eq=False)
class Cure:
    HEADER = ("", "divergences", "R-hat", "least ESS", "gradients per effective draw")

    model: "Source"  # which `sample` takes
    original: str = field(repr=False)  # the program, with its includes written out
    assumes: tuple[str, ...]  # clauses; there are none if the posterior is the same
    before: Scores
    after: Scores
    sick: "Posterior" = field(repr=False)  # the draws that were diagnosed
    cured: "Posterior" = field(repr=False)  # the cured model's, as Stan would make them

    @property
    def kind(self) -> str:
        return "changed" if self.assumes else "same"

    @property
    def is_rewritten(self) -> bool:
        """Whether the model's own text is cured. That of Python and PyMC is left to its author."""
        return self.model.language == "stan"

    @property
    def promise(self) -> str:
        if self.assumes:
            return f"This changes the model. It assumes that {'; and that '.join(self.assumes)}."
        return "The posterior is unchanged: its density and its support were checked."

    @property
    def diff(self) -> str:
        """Unified, with no file names."""
        old, new = self.original, self.model.text if self.is_rewritten else self.original
        lines = difflib.unified_diff(old.split("\n"), new.split("\n"), n=1, lineterm="")
        return "\n".join([*lines][2:])

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return [("before", *self.before.cells), ("after", *self.after.cells)]

    def __str__(self) -> str:
        columns = list(zip(self.HEADER, *self.rows, strict=True))
        padded = ([cell.rjust(max(map(len, column))) for cell in column] for column in columns)
        table = "\n".join("   ".join(row) for row in zip(*padded, strict=True))
        return "\n\n".join(filter(None, [self.diff, self.promise, table]))
