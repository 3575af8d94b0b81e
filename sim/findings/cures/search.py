"""Try cures, the most promising first, until one makes the model sample well."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from sim.findings.case import variable
from sim.findings.cures.change import SILENT, Change, Group, Proposal, Version
from sim.findings.cures.survey import Survey
from sim.findings.cures.surveying import survey_of
from sim.findings.cures.trial import BRIEF, FULL, MANY_STARTS, Length, Trial, run_trial
from sim.progress import Progress

MOST_BRIEF, MOST_FULL, MOST_CHANGES = 40, 7, 4
_MOST_ALIKE = 2  # changes for one cause
_TO_IMPROVE = {BRIEF: 8, FULL: 2}  # trials that are left once a cure works, though narrowly
# The next five are in `Trial.badness`. Two runs of one model seldom differ by as much as `BETTER`.
BETTER = 0.7
_LONGER = 0.5  # what one more change must gain, to be preferred
_STALE = 0.3  # for each group of cures that has been tried on a version
_LAST_RESORT = 3.0
_PROVEN = 30  # more than any two trials differ by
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
    handicap: float = 0.0  # for what has been tried on it already
    _surveyed: tuple[Trial, Survey | None] | None = None

    @property
    def survey(self) -> Survey | None:
        """Of its latest trial."""
        if self._surveyed is None or self._surveyed[0] is not self.trial:
            self._surveyed = self.trial, self.make_survey(self)
        return self._surveyed[1]

    @cached_property
    def faults(self) -> list[Proposal]:
        """Those that need not show in its draws. They are mended first, and no cure makes one."""
        if self.change and self.change.cause not in SILENT:
            return []
        return self.version.silent_faults(lambda: self.survey)

    @cached_property
    def groups(self) -> Iterator[Group]:
        """Those that are yet to be tried."""
        if self.faults:
            return iter([Group(self.faults)])
        is_open = sum(each.cause not in SILENT for each in self.changes) < MOST_CHANGES
        return self.version.proposals(self.survey) if is_open and self.survey else iter(())

    @property
    def path(self) -> list["Step"]:
        """From the first change to this one."""
        return [*self.parent.path, self] if self.parent else []

    @property
    def changes(self) -> list[Change]:
        return [each.change for each in self.path if each.change]

    @property
    def rank(self) -> float:
        """The lower the better. Mending a proven fault is progress, whatever shows."""
        proven = sum(each.is_proven for each in self.changes)
        return self.trial.badness + _LONGER * len(self.changes) - _PROVEN * proven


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
        self._open: list[Step] = []
        self._deferred: dict[Step, Group] = {}

    def start(self, version: Version, trial: Trial) -> Step:
        first = Step(version, trial, self._survey, is_confirmed=True)
        self.steps, self._open = [first], [first]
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
            while self._open and not self._is_done:
                self._advance(min(self._open, key=lambda each: each.rank + each.handicap))
        except _Spent:
            self.is_spent = True

    @property
    def _is_done(self) -> bool:
        return bool(self.cured and self.cured.trial.is_ample)

    def _survey(self, step: Step) -> Survey | None:
        return survey_of(step.trial, self.seed, self.progress)

    def _advance(self, step: Step) -> None:
        if (group := self._deferred.pop(step, None)) is None:
            if (group := next(step.groups, None)) is None:
                self._open.remove(step)
                return
            if group.is_last_resort and step.handicap < _LAST_RESORT:
                step.handicap += _LAST_RESORT
                self._deferred[step] = group
                return
        tried = []
        for proposal in group.proposals:
            if child := self._child(step, proposal):
                tried.append(child)
                if child.trial.promises(is_strict=True):
                    self._confirm(child)
            if self._is_done:
                return
        if hopeful := [it for it in tried if not it.is_confirmed and it.trial.promises(False)]:
            self._confirm(min(hopeful, key=lambda each: each.rank))
        step.handicap += _STALE if tried else 0.0

    def _child(self, step: Step, proposal: Proposal) -> Step | None:
        change = proposal.change
        if change.cause in SILENT:
            self.proven.append((step, change))
        if not self._is_sensible(step, change):
            return None
        self.say(f"Trying: {change.action}")
        self.progress.check()
        if (version := proposal.make()) is None or version.text in self._texts:
            return None
        if change.is_proven and change.cause not in SILENT:  # the others, once they can be written
            self.proven.append((step, change))
        self._texts.add(version.text)
        self.steps.append(Step(version, self.trial(version, BRIEF), self._survey, change, step))
        self._open.append(self.steps[-1])
        return self.steps[-1]

    def _is_sensible(self, step: Step, change: Change) -> bool:
        """A change of variables has no faults of its own to mend, and a model that is cured has no
        need of a guess that changes it."""
        earlier = [each for each in step.changes if each.cause not in SILENT]
        if any(_undoes(change, each) for each in earlier):
            return False
        if sum(each.cause == change.cause for each in earlier) == _MOST_ALIKE:
            return False
        if change.assumes and not change.is_proven:
            return not self.cured and all(each.is_proven for each in earlier)
        names = {variable(name) for name in self.steps[0].version.target.parameters}
        return not change.is_proven or variable(change.variables[0]) in names

    def _confirm(self, step: Step) -> None:
        """Keeps it if, in a full run, it is the best cure so far."""
        if step.faults or (self.cured and step.rank > self.cured.rank):
            return
        self.say(f"Confirming: {step.changes[-1].action}")
        step.trial, step.is_confirmed = self.trial(step.version, FULL), True
        if not (self._has_worked(step) and self._is_best(step)):
            return
        if not self._is_sound(step):
            self._open = [each for each in self._open if each is not step]
            return
        if not (self.cured or step.trial.is_troubled):
            self._left = {length: min(self._left[length], it) for length, it in _TO_IMPROVE.items()}
        self.cured = step
        if not step.trial.is_troubled:
            self._open = [each for each in self._open if each.rank < step.rank + _LAST_RESORT]

    def _has_worked(self, step: Step) -> bool:
        trial, first = step.trial, self.steps[0].trial
        if trial.is_grave or (trial.is_troubled and not first.is_grave):
            return False
        if first.stranded or any(each.cause == "modes" for each in step.changes):
            return self.trial(step.version, MANY_STARTS).report.worst_r_hat < _ONE_MODE
        return step.rank < first.badness - BETTER + _LONGER

    def _is_best(self, step: Step) -> bool:
        if self.cured is None or self.cured.trial.is_troubled > step.trial.is_troubled:
            return True
        return (
            step.trial.is_troubled <= self.cured.trial.is_troubled and step.rank < self.cured.rank
        )

    def _is_sound(self, last: Step) -> bool:
        """Each stretch of changes that claims to keep the posterior is checked from end to end."""
        self.say("Checking the posterior")
        for is_same, stretch in itertools.groupby(last.path, lambda it: not it.changes[-1].assumes):
            steps = list(stretch)
            before, after = steps[0].parent, steps[-1]
            if is_same:
                if not (before and before.survey and after.survey):
                    return False
                points = before.survey.points, after.survey.points
                if after.version.difference(before.version, *points):
                    return False
        return True


def _undoes(change: Change, earlier: Change) -> bool:
    """Or repeats it. The parameter that a change makes is named after the one that it replaces."""
    is_akin = {change.cause, earlier.cause} <= {"funnel", "inverted-funnel"}
    made = (name for name in change.variables if name.rpartition("_")[0] in earlier.variables)
    return change.action == earlier.action or (is_akin and any(it in change.action for it in made))
