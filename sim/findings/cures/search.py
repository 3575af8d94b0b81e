"""Try cures, the most promising first, until one makes the model sample well."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from sim.findings.cures.change import Change, Proposal, Version
from sim.findings.cures.survey import Survey
from sim.findings.cures.surveying import survey_of
from sim.findings.cures.trial import BRIEF, FULL, MANY_STARTS, Length, Trial, run_trial
from sim.progress import Progress

MOST_BRIEF, MOST_FULL, MOST_CHANGES = 40, 7, 5
# In `Trial.badness`. Two runs of one model seldom differ by as much, so a cure is not luck.
BETTER = 0.7
_LONGER = 0.4  # what one more change must gain, to be preferred
_ONE_MODE = 1.15  # an R-hat, for short chains


@dataclass(eq=False)
class Step:
    """A version of the model, with how it came about and its latest trial."""

    version: Version
    trial: Trial
    make_survey: Callable[["Step"], Survey | None]
    change: Change | None = None
    parent: "Step | None" = None
    is_confirmed: bool = False  # by a full run
    is_expanded: bool = False

    @cached_property
    def survey(self) -> Survey | None:
        return self.make_survey(self)

    @cached_property
    def faults(self) -> list[Proposal]:
        """Those that need not show in its draws."""
        return self.version.silent_faults(lambda: self.survey)

    @property
    def path(self) -> list["Step"]:
        """From the first change to this one."""
        return [*self.parent.path, self] if self.parent else []

    @property
    def changes(self) -> list[Change]:
        return [each.change for each in self.path if each.change]

    @property
    def rank(self) -> float:
        """The lowest is followed up first. Mending a proven fault is progress, whatever shows."""
        proven = sum(each.is_proven for each in self.changes)
        return self.trial.badness + _LONGER * len(self.changes) - 30 * proven


class _Spent(Exception):
    pass


@dataclass(eq=False)
class Search:
    """What is known so far can be read at any time, as it must be after Ctrl+C."""

    seed: int
    progress: Progress
    say: Callable[[str], None]
    steps: list[Step] = field(default_factory=list)
    proven: list[tuple[Step, Change]] = field(default_factory=list)  # each with where it was found
    cured: Step | None = None
    is_spent: bool = False

    def __post_init__(self) -> None:
        self._seeds = itertools.count(self.seed + 1)
        self._left = {BRIEF: MOST_BRIEF, FULL: MOST_FULL}
        self._texts: set[str] = set()

    def start(self, version: Version, trial: Trial) -> Step:
        self.steps.append(first := Step(version, trial, self._survey, is_confirmed=True))
        return first

    def trial(self, version: Version, length: Length) -> Trial:
        """Each has a fresh seed, so that having been chosen does not flatter it."""
        if length in self._left:
            if not self._left[length]:
                raise _Spent
            self._left[length] -= 1
        return run_trial(version.target, next(self._seeds) % 2**32, length, self.progress)

    def run(self) -> None:
        try:
            while waiting := [
                it for it in self.steps if not it.is_expanded and len(it.path) < MOST_CHANGES
            ]:
                if self._expand(min(waiting, key=lambda each: each.rank)):
                    return
        except _Spent:
            self.is_spent = True

    def _survey(self, step: Step) -> Survey | None:
        return survey_of(step.trial, self.seed, self.progress)

    def _groups(self, step: Step) -> Iterator[list[Proposal]]:
        if step.faults:
            yield step.faults
        elif step.survey:
            yield from step.version.proposals(step.survey)

    def _expand(self, step: Step) -> bool:
        """Whether a cure was found. It stops at a change that is sure to be needed, and so leaves
        the rest to be tried on top of that."""
        step.is_expanded = True
        for group in self._groups(step):
            self.proven += [(step, it.change) for it in group[:1] if it.change.is_proven]
            tried = []
            for proposal in group:
                if (child := self._child(step, proposal)) is None:
                    continue
                tried.append(child)
                if child.trial.promises(is_strict=True) and self._confirms(child):
                    return True
            hopeful = [it for it in tried if not it.is_confirmed and it.trial.promises(False)]
            if hopeful and self._confirms(min(hopeful, key=lambda each: each.rank)):
                return True
            if any(each.changes[-1].is_proven for each in tried):
                break
        return False

    def _child(self, step: Step, proposal: Proposal) -> Step | None:
        change = proposal.change
        if any(change.action == each.action for each in step.changes):
            return None
        self.say(f"Trying: {change.action}")
        self.progress.check()
        if (version := proposal.make()) is None or version.text in self._texts:
            return None
        self._texts.add(version.text)
        self.steps.append(Step(version, self.trial(version, BRIEF), self._survey, change, step))
        return self.steps[-1]

    def _confirms(self, step: Step) -> bool:
        """Keeps it if it is the best cure so far, and says whether it leaves nothing to cure."""
        if step.faults:
            return False
        self.say(f"Confirming: {step.changes[-1].action}")
        step.trial, step.is_confirmed = self.trial(step.version, FULL), True
        vars(step).pop("survey", None)
        trial, first = step.trial, self.steps[0].trial
        causes = {each.cause for each in step.changes}
        is_earned = trial.badness < first.badness - BETTER or "modes" in causes
        is_earned |= any(each.is_proven for each in step.changes)
        if trial.is_grave or not is_earned or (trial.is_troubled and not first.is_grave):
            return False
        is_well = not trial.is_troubled
        if (
            "modes" in causes
            and not self.trial(step.version, MANY_STARTS).report.worst_r_hat < _ONE_MODE
        ):
            return False
        if not (is_well or self.cured is None or step.rank < self.cured.rank):
            return False
        if self._is_sound(step):
            self.cured = step
            return is_well
        return False

    def _is_sound(self, last: Step) -> bool:
        """Each stretch of changes that claims to keep the posterior is checked from end to end."""
        self.say("Checking the posterior")
        for is_same, stretch in itertools.groupby(last.path, lambda it: not it.changes[-1].assumes):
            steps = list(stretch)
            before, after = steps[0].parent, steps[-1]
            assert before
            if is_same and not (
                before.survey
                and after.survey
                and not after.version.difference(
                    before.version, before.survey.points, after.survey.points
                )
            ):
                last.is_expanded = True
                return False
        return True
