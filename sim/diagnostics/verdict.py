"""What the policy makes of some symptoms, and the words in which everything quotes it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Severity = Literal["problem", "note"]  # a problem means that the estimates cannot be trusted

# Each topic, the gravest first, with the word that a table of contestants has for it.
_WORDS = {
    "cannot start": "failed",
    "stopped": "failed",
    "envelope violated": "biased",
    "hopeless": "hopeless",
    "stuck": "stuck",
    "frozen": "stuck",
    "biased": "biased",
    "high Pareto k": "unreliable",
    "broken on purpose": "broken",
    "not finite": "unreliable",
    "high R-hat": "unconverged",
    "divergences": "divergent",
    "too short": "unconverged",
    "errors unknown": "unconverged",
    "low ESS": "unconverged",
    "too few sweeps": "unconverged",
    "few round trips": "unconverged",
    "depth limit": "slow",
}
_MOST_NAMED = 3  # flags, in a headline
MIXING = frozenset({"high R-hat", "low ESS"})


class Flag(NamedTuple):
    """A symptom that is past its limit."""

    topic: str  # a word or two, such as "divergences"
    severity: Severity
    reason: str  # a clause, with the figures
    columns: tuple[str, ...] = ()  # the worst first
    labels: tuple[str, ...] = ()  # the same, as a person reads them, if they are known

    def __str__(self) -> str:
        return f"{self.topic} ({(self.labels or self.columns)[0]})" if self.columns else self.topic


@dataclass(frozen=True)
class Verdict:
    flags: tuple[Flag, ...]  # the gravest first
    basis: str = ""  # what can be said if there are none
    caveats: tuple[str, ...] = ()  # sentences on what could not be checked, or was allowed for

    @classmethod
    def of(cls, flags: Iterable[Flag], basis: str = "", caveats: Iterable[str] = ()) -> "Verdict":
        ranks = {topic: at for at, topic in enumerate(_WORDS)}
        # A topic that is not listed is a sampler's own alert or a fault of the model: a root.
        ordered = sorted(flags, key=lambda it: (it.severity == "note", ranks.get(it.topic, -1)))
        return cls(tuple(ordered), basis, tuple(caveats))

    @property
    def level(self) -> Severity | Literal["clear"]:
        return self.flags[0].severity if self.flags else "clear"

    @property
    def topics(self) -> list[str]:
        return [flag.topic for flag in self.flags]

    @property
    def headline(self) -> str:
        if not self.flags:
            return "No problem was found."
        named = "; ".join(map(str, self.flags[:_MOST_NAMED]))
        if len(self.flags) > _MOST_NAMED:
            named += f"; and {len(self.flags) - _MOST_NAMED} more"
        if self.level == "note":
            return f"Use the estimates with care: {named}."
        if self.flags[0].topic == "depth limit":
            return f"The sampler struggles: {named}."
        return f"The estimates cannot be trusted: {named}."

    @property
    def is_fit(self) -> bool:
        """Whether a contestant may be ranked by its ESS, which must itself be beyond doubt."""
        grave = {flag.topic for flag in self.flags if flag.severity == "problem"}
        return grave <= {"depth limit"} and not MIXING & set(self.topics)

    @property
    def word(self) -> str:
        if not self.flags:
            return "sound"
        if self.level == "note" and self.topics != ["depth limit"]:
            return "doubtful" if self.is_fit else "unconverged"
        return _WORDS.get(self.flags[0].topic, "unreliable")

    @property
    def reason(self) -> str:
        return self.flags[0].reason if self.flags else self.basis

    def __str__(self) -> str:
        return f"{self.word}: {self.reason}"


def severity_of(is_grave: bool) -> Severity:
    return "problem" if is_grave else "note"


def gravest(flags: Iterable[Flag]) -> Severity:
    return severity_of(any(flag.severity == "problem" for flag in flags))
