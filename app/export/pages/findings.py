"""A diagnosis as a page shows it: each finding with its picture and its lines, and the cure."""

from dataclasses import replace
from typing import NamedTuple, Self

from app.export.pages.discretion import Discretion
from app.export.pages.drawings import SIZE, Drawing, of_evidence
from app.state.before_after import before_after
from app.state.cures import Inquiry
from app.state.evidence import evidence
from sim.diagnostics.verdict import Verdict
from sim.findings.cure import Cure
from sim.findings.finding import Diagnosis, Finding
from sim.formats.outputs import inputs_of
from sim.posterior import Posterior

_MOST_LINES, _LONGEST_LINE = 200, 300  # of code; a generated program can have any number


class Card(NamedTuple):
    finding: Finding  # its words are fit to send
    lines: str
    drawing: Drawing | None


class Findings:
    def __init__(self, posterior: Posterior, diagnosis: Diagnosis, stop: int) -> None:
        self._posterior, self._diagnosis, self._stop = posterior, diagnosis, stop
        source = posterior.target.source if posterior.target else None
        self._language = source.language if source else "stan"
        self._discretion = Discretion([*posterior.draws.files, *inputs_of(source)])
        self.said, self.cure = self._discretion.words, diagnosis.cure
        self.verdict, self.outcome, self.limits = map(
            self.said, (diagnosis.verdict, diagnosis.outcome, diagnosis.limits)
        )
        level = Verdict.of(diagnosis.flags).level
        self.level = diagnosis[0].severity if level == "clear" and diagnosis else level

    @classmethod
    def of_inquiry(cls, inquiry: Inquiry | None) -> Self | None:
        if not (inquiry and inquiry.examined and inquiry.diagnosis is not None):
            return None
        posterior = inquiry.examined.posterior
        return cls(posterior, inquiry.diagnosis, posterior.draws.length)

    def cards(self) -> list[Card]:
        return [self._card(each) for each in self._diagnosis]

    def _card(self, finding: Finding) -> Card:
        said, code = self.said, self._discretion.code
        lines = (each._replace(text=code(each.text, self._language)) for each in finding.lines)
        found = evidence(self._posterior.draws, finding, self._stop)
        sent = replace(
            finding,
            title=said(finding.title),
            evidence=said(finding.evidence),
            advice=said(finding.advice),
            code="\n".join(_few(said(finding.code).splitlines())),
        )
        quoted = "\n".join(_few([str(each) for each in lines]))
        return Card(sent, quoted, of_evidence(found) if found else None)

    def diff(self) -> list[str]:
        """Both sides lose their comments first, since one may begin far above a changed line."""
        cure = self.cure
        if cure is None or not cure.is_rewritten:
            return []
        old, new = (
            self._discretion.code(each, self._language, cure.original)
            for each in (cure.original, cure.model.text)
        )
        model = cure.model.model_copy(update={"text": new})
        lines = replace(cure, original=old, model=model).diff.splitlines()
        return _few(["⋮" if it.startswith("@@") else it for it in lines[1:] if it[1:].strip()])

    def scores(self) -> list[tuple[str, ...]]:
        """A row for each measure, under a header, so that it fits a phone."""
        return list(zip(Cure.HEADER, *self.cure.rows, strict=True)) if self.cure else []

    def before_and_after(self) -> list[tuple[Drawing, str]]:
        """Each with its caption. They are apart, so that a phone can put one under the other."""
        sides = before_after(self._diagnosis) if self.cure else ()
        return [(of_evidence(it.found)._replace(size=SIZE), it.title) for it in sides if it.found]


def _few(lines: list[str]) -> list[str]:
    kept = [it if len(it) <= _LONGEST_LINE else f"{it[:_LONGEST_LINE]}…" for it in lines]
    more = len(lines) - _MOST_LINES
    return kept if more <= 0 else [*kept[:_MOST_LINES], f"… and {more:,} more lines"]
