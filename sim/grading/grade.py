"""One verdict for each of a class's samplers, with evidence that a student can act on."""

import math
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from samplers.core.records import Array
from samplers.errors import InputError
from samplers.formatting import figure
from samplers.function.code import SUFFIXES, Code
from samplers.function.examinee import Examinee
from samplers.function.student import load_into
from samplers.isolation.service import Fault
from samplers.isolation.worker import Worker
from sim.diagnostics.estimate import ranking_ess
from sim.grading.chosen import chosen_exam
from sim.grading.exam import Exam
from sim.grading.sitting import Outcome, Sitting
from sim.grading.standard import standard_exams
from sim.progress import Progress
from sim.spec import RunSpec, TargetSpec

Given = str | Path | Callable[..., object]
_BUILD_SECONDS = 600.0  # for a target that has been built once already, but may compile again
_DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".json", ".npy", ".npz")
_MOST_DATA = 20_000_000  # bytes of such files that are copied for each student
_MEASURED = 10  # coordinates, at most, whose ESS is taken
_LONG_RUN = "it adapts, or may keep something between steps, so it was judged on its long run"


class Grade(NamedTuple):
    """A row of the grades file."""

    file: str
    verdict: str  # "passes", "biased", "stuck", "error", "timeout" or "skipped"
    evidence: str
    ess_per_evaluation: float = math.nan  # on the first target, if it passes


class Marked(NamedTuple):
    """A grade, with what a page of feedback shows besides."""

    grade: Grade
    finding: str  # the evidence, without the mistake
    mistake: str = ""
    exam: Exam | None = None
    draws: Array | None = None  # chain × draw × coordinate, on that exam


def exams_for(spec: TargetSpec | None, progress: Progress, seed: int = 0) -> Sequence[Exam]:
    exams = standard_exams(seed) if spec is None else [chosen_exam(spec, progress, seed)]
    for exam in exams:
        _ = exam.features  # once, before any threads
    return exams


def grade(given: Given, spec: TargetSpec | None = None) -> Grade:
    """Grade a file, a function or a class. Whatever goes wrong in it becomes its verdict."""
    return mark_all([given], exams_for(spec, Progress()), Progress())[0].grade


def mark_all(
    files: Sequence[Given], exams: Sequence[Exam], progress: Progress, seed: int = 0
) -> list[Marked]:
    """In the order given, a file on each core at a time. All are read before any is run."""
    read = [(_name_of(each), _read(each)) for each in files]

    def mark(entry: tuple[str, Code | Marked]) -> Marked:
        name, code = entry
        return code if isinstance(code, Marked) else _mark(name, code, exams, seed, progress)

    return progress.each(mark, read)


def _name_of(given: Given) -> str:
    return getattr(given, "__name__", "step") if callable(given) else str(given)


def _failed(name: str, verdict: str, words: str) -> Marked:
    return Marked(Grade(name, verdict, words), words)


def _read(given: Given) -> Code | Marked:
    name = _name_of(given)
    if not callable(given) and (path := Path(given)).suffix.lower() not in SUFFIXES:
        words = "it is not a Python file (.py) or a notebook (.ipynb)"
        if path.is_dir():
            words = "the folder is empty, or is a link"
        elif path.suffix.lower() == ".zip":
            words = "it is an archive; unpack it, and grade again"
        return _failed(name, "skipped", words)
    try:
        return Code.of(given)
    except InputError as error:
        return _failed(name, "error", str(error))


def _mark(name: str, code: Code, exams: Sequence[Exam], seed: int, progress: Progress) -> Marked:
    """One that works out conditionals for itself may do so for the parameters as declared."""
    found, errors, calls_target = _sit(name, code, exams, seed, progress)
    as_declared = exams[0].as_declared
    if found.grade.verdict in ("biased", "error") and as_declared and not calls_target:
        other, other_errors, _ = _sit(name, code, [as_declared()], seed, progress, True)
        if other.exam and other_errors <= errors:
            return other
    return found


def _sit(
    name: str,
    code: Code,
    exams: Sequence[Exam],
    seed: int,
    progress: Progress,
    is_declared: bool = False,
) -> tuple[Marked, float, bool]:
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
            shown = sitting.shown(outcome.exam, outcome.is_long)
        except Fault as fault:
            return _failed(name, fault.kind, code.evidence(fault)), math.inf, sitting.calls_target
        finally:
            worker.close()
    columns = np.unique(np.linspace(0, len(outcome.exam.names) - 1, _MEASURED).astype(int))
    efficiency = math.nan
    if outcome.verdict == "passes":
        efficiency = ranking_ess(shown.positions[..., columns]) / shown.evaluations
    finding = _finding(outcome, efficiency, len(exams) > 1, is_declared)
    evidence = f"{finding}. Likely mistake: {outcome.mistake}" if outcome.mistake else finding
    made = Grade(name, outcome.verdict, evidence, efficiency)
    marked = Marked(made, finding, outcome.mistake, outcome.exam, shown.positions)
    return marked, outcome.errors, sitting.calls_target


def _finding(outcome: Outcome, efficiency: float, is_standard: bool, is_declared: bool) -> str:
    parts, exam = [outcome.words], outcome.exam
    if outcome.verdict == "passes" and math.isnan(efficiency):
        parts.append("it mixes too slowly to measure")
    elif outcome.verdict == "passes" and is_standard:
        parts.append(f"{figure(efficiency / tuned_mh(), 2)} times tuned MH's ESS per evaluation")
    if outcome.is_long:
        parts.append(_LONG_RUN)
    if is_declared:
        parts.append("it never calls target, so x was taken as the parameters as declared")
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
