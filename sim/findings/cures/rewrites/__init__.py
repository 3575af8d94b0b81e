"""Each module suspects one kind of fault in a Stan program, and writes its cure. They may be
generous: the check and the trial decide."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from sim.findings.cures.change import Change
from sim.findings.cures.text.code import Unfit
from sim.findings.cures.text.draft import Draft

Form = Callable[[], Draft]  # raises `Unfit` if it cannot be written


class Rewrite(NamedTuple):
    change: Change
    forms: Sequence[Form]  # ways of writing it, the most readable first


def first_written(forms: Iterable[Form], is_good: Callable[[Draft], bool]) -> Draft:
    for form in forms:
        try:
            if is_good(draft := form()):
                return draft
        except Unfit:
            continue
    raise Unfit
