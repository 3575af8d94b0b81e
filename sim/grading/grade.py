"""One verdict for each of a class's samplers, with evidence that a student can act on."""

import math
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from samplers.errors import InputError
from samplers.formatting import figure
from samplers.function.code import SUFFIXES, Code
from samplers.function.examinee import Examinee
from samplers.function.student import load_into
from samplers.isolation.service import Fault
from samplers.isolation.worker import Worker
from sim.diagnostics.estimate import ranking_ess
from sim.grading.chosen import chosen_exam
from sim.grading.comparison import Comparison
from sim.grading.exam import Exam
from sim.grading.sitting import Outcome, Sitting
from sim.grading.standard import standard_exams
from sim.progress import Progress
from sim.spec import RunSpec, TargetSpec
from sim.viewable import Viewable

Given = str | Path | Callable[..., object]
_BUILD_SECONDS = 600.0  # for a target that has been built once already, but may compile again
_DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".json", ".npy", ".npz")
_MOST_DATA = 20_000_000  # bytes of such files that are copied for each student
_COLUMNS = ("file", "verdict", "evidence", "ess_per_evaluation")
_LONG_RUN = "it adapts, or may keep something between steps, so it was judged on its long run"


@dataclass(frozen=True)
class Grade(Viewable):
    """The columns of the grades file, and what a page of feedback shows besides."""

    file: str
    verdict: str  # "passes", "undecided", "biased", "stuck", "error", "timeout" or "skipped"
    finding: str
    ess_per_evaluation: float = math.nan  # on the first target, if it passes
    mistake: str = ""  # the likely one, if the evidence points to one
    comparison: Comparison | None = field(default=None, repr=False, compare=False)

    @property
    def evidence(self) -> str:
        return f"{self.finding}. Likely mistake: {self.mistake}" if self.mistake else self.finding

    @property
    def subject(self) -> tuple[str, list[str]]:
        """The target and the parameters that its pictures show."""
        shown = self.comparison
        return (shown.target, [it.name for it in shown.histograms]) if shown else ("", [])

    def row(self) -> dict[str, str | float]:
        return {name: getattr(self, name) for name in _COLUMNS}


def exams_for(spec: TargetSpec | None, progress: Progress, seed: int = 0) -> Sequence[Exam]:
    exams = standard_exams(seed) if spec is None else [chosen_exam(spec, progress, seed)]
    for exam in exams:
        _ = exam.features  # once, before any threads
    return exams


def grade(given: Given, spec: TargetSpec | None = None) -> Grade:
    """Grade a file, a function or a class. Whatever goes wrong in it becomes its verdict."""
    return grade_all([given], exams_for(spec, Progress()), Progress())[0]


def grade_all(
    files: Sequence[Given], exams: Sequence[Exam], progress: Progress, seed: int = 0
) -> list[Grade]:
    """In the order given, a file on each core at a time. All are read before any is run."""
    read = [(_name_of(each), _read(each)) for each in files]

    def graded(entry: tuple[str, Code | Grade]) -> Grade:
        name, code = entry
        return code if isinstance(code, Grade) else _grade(name, code, exams, seed, progress)

    return progress.each(graded, read)


def _name_of(given: Given) -> str:
    return getattr(given, "__name__", "step") if callable(given) else str(given)


def _read(given: Given) -> Code | Grade:
    name = _name_of(given)
    if not callable(given) and (path := Path(given)).suffix.lower() not in SUFFIXES:
        words = "it is not a Python file (.py) or a notebook (.ipynb)"
        if path.is_dir():
            words = "the folder is empty, or is a link"
        elif path.suffix.lower() == ".zip":
            words = "it is an archive; unpack it, and grade again"
        return Grade(name, "skipped", words)
    try:
        return Code.of(given)
    except InputError as error:
        return Grade(name, "error", str(error).replace(name, Path(name).name))


def _grade(name: str, code: Code, exams: Sequence[Exam], seed: int, progress: Progress) -> Grade:
    """One that works out conditionals for itself may do so for the parameters as declared."""
    found, errors, calls_target = _sit(name, code, exams, seed, progress)
    as_declared = exams[0].as_declared
    if found.verdict in ("biased", "error") and as_declared and not calls_target:
        other, other_errors, _ = _sit(name, code, [as_declared()], seed, progress, True)
        if other.comparison and other_errors <= errors:
            return other
    return found


def _sit(
    name: str,
    code: Code,
    exams: Sequence[Exam],
    seed: int,
    progress: Progress,
    is_declared: bool = False,
) -> tuple[Grade, float, bool]:
    """With how far it is from the truth, and whether it was seen to call the target."""
    with TemporaryDirectory(prefix="leapscope-", ignore_cleanup_errors=True) as folder:
        _copy_data([Path.cwd(), Path(code.file).parent], folder)
        worker = Worker(Examinee)
        sitting = Sitting(worker, exams, seed, progress)
        try:
            worker.ask(
                _BUILD_SECONDS, Examinee.prepare, folder, {it.title: it.build for it in exams}
            )
            load_into(worker, code)
            outcome = sitting.judge()
        except Fault as fault:
            return Grade(name, fault.kind, code.evidence(fault)), math.inf, sitting.calls_target
        finally:
            worker.close()
    finding, efficiency = _finding(outcome, len(exams) > 1, is_declared), outcome.ess_per_evaluation
    made = Grade(name, outcome.verdict, finding, efficiency, outcome.mistake, outcome.comparison)
    return made, outcome.errors, sitting.calls_target


def _finding(outcome: Outcome, is_standard: bool, is_declared: bool) -> str:
    parts, exam, efficiency = [outcome.words], outcome.exam, outcome.ess_per_evaluation
    if outcome.verdict == "passes" and math.isnan(efficiency):
        parts.append("it mixes too slowly to measure")
    elif outcome.verdict == "passes" and is_standard:
        parts.append(f"{figure(efficiency / tuned_mh(), 2)} times tuned MH's ESS per evaluation")
    if outcome.is_long:
        parts.append(_LONG_RUN)
    if is_declared:
        parts.append("it never calls target, so its point was taken as the parameters as declared")
    if exam.reference:
        parts.append(f"the truth is {exam.reference}, whose error is allowed for")
    return "; ".join(parts)


def _copy_data(folders: Sequence[Path], scratch: str) -> None:
    """A student's code may read the data that lies about, but writes only to copies."""
    room = _MOST_DATA
    for folder in dict.fromkeys(folders):
        for path in sorted(folder.glob("*.*")):
            with suppress(OSError):
                is_data = path.suffix.lower() in _DATA_SUFFIXES and path.is_file()
                if is_data and (size := path.stat().st_size) <= room:
                    shutil.copyfile(path, Path(scratch, path.name))
                    room -= size


@cache
def tuned_mh() -> float:
    """Its ESS per evaluation on the normal."""
    from sim.run import sample

    run = sample(RunSpec.of(target="normal", sampler="mh", adapt=True), 20_000, threads=1)
    draws = np.stack([run[name] for name in run.names], axis=-1)
    return ranking_ess(draws) / draws[..., 0].size
