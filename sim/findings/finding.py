"""What a diagnosis holds. Parameters go by their reported names, and chains count from 0."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import TYPE_CHECKING, Literal, NamedTuple, overload

from sim.diagnostics.verdict import Flag, Severity
from sim.findings.cure import Cure
from sim.viewable import Viewable

if TYPE_CHECKING:
    from sim.models.source import Source
    from sim.posterior import Posterior

Cause = Literal[
    "gradient",
    "improper",
    "boundary",
    "modes",
    "funnel",
    "inverted-funnel",
    "scale",
    "ridge",
    "discontinuity",
    "jacobian",
    "stuck",
    "heavy-tail",
    "unexplained",
    "short",
]
COLUMNS = ("cause", "severity", "parameters", "evidence", "advice", "cure")


class Axis(NamedTuple):
    parameter: str
    scale: Literal["linear", "log", "symlog"] = "linear"  # "log" only if every draw is positive


class Pair(NamedTuple):
    """The kept draws of two parameters, with the divergent ones marked."""

    x: Axis
    y: Axis
    band: tuple[float, float] | None = None  # the values of x to shade; an end may be infinite
    band_label: str = ""
    by_chain: bool = False  # whether the chains must be told apart


class Trace(NamedTuple):
    """One parameter against the iteration, in every chain."""

    y: Axis
    chain: int | None = None  # the one to pick out
    with_warmup: bool = False


class Replay(NamedTuple):
    """A transition of a run that failed, to be drawn over the draws of `behind`."""

    chain: int
    iteration: int  # as `Run.replay` takes it
    behind: Pair | Trace


class Slopes(NamedTuple):
    """One coordinate of a supplied gradient against differences, at several points."""

    parameter: str
    supplied: tuple[float, ...]
    differenced: tuple[float, ...]


Picture = Pair | Trace | Replay | Slopes


class Line(NamedTuple):
    """One of a model's own."""

    file: str
    number: int
    text: str

    def __str__(self) -> str:
        return f"{PurePath(self.file).name}:{self.number}: {self.text}"


@dataclass(frozen=True)
class Finding:
    cause: Cause
    severity: Severity
    title: str  # such as "A funnel in tau"
    parameters: tuple[str, ...]  # the most implicated first
    evidence: str
    advice: str
    picture: Picture | None = None
    code: str = ""  # lines to write, which the advice leads up to
    labels: tuple[str, ...] = ()  # the `parameters` as a person reads them
    lines: tuple[Line, ...] = ()  # those at fault
    cure: str = ""  # the `kind` of the `Cure` that was tried and worked, if there is one

    def row(self) -> dict[str, str]:
        advice = "\n".join(filter(None, [self.advice, self.code]))
        cells = self.cause, self.severity, "; ".join(self.parameters), self.evidence, advice
        return dict(zip(COLUMNS, (*cells, self.cure), strict=True))

    def __str__(self) -> str:
        body = [textwrap.fill(text, 96) for text in (self.evidence, self.advice)]
        body[1:1] = (f"  {line}" for line in self.lines)
        if self.code:
            body.append(textwrap.indent(self.code, "  "))
        return f"{self.severity}: {self.title}\n" + textwrap.indent("\n".join(body), "  ")


@dataclass(frozen=True, repr=False)
class Diagnosis(Viewable, Sequence[Finding]):
    """The findings, the gravest first."""

    findings: tuple[Finding, ...]
    verdict: str  # the headline of the `Verdict` that has these `flags`
    limits: str = ""  # what could not be looked into, and what would allow it
    flags: tuple[Flag, ...] = ()  # the policy's, and those of faults that only the model shows
    cure: Cure | None = None
    outcome: str = ""  # of the experiments: what was tried, if no cure worked
    posterior: "Posterior | None" = field(default=None, compare=False)  # for a notebook's picture

    @property
    def cured(self) -> "Source | None":
        """A model that `sample` takes, with its `text`."""
        return self.cure.model if self.cure else None

    def rows(self) -> list[dict[str, str]]:
        """Those of the findings file."""
        return [finding.row() for finding in self.findings]

    @overload
    def __getitem__(self, index: int) -> Finding: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Finding]: ...
    def __getitem__(self, index: int | slice) -> Finding | Sequence[Finding]:
        return self.findings[index]

    def __len__(self) -> int:
        return len(self.findings)

    def __repr__(self) -> str:
        parts = [self.verdict, *self.findings, self.cure, self.outcome, self.limits]
        return "\n\n".join(str(part) for part in parts if part)
