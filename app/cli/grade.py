"""`leapscope grade`."""

from collections import Counter
from pathlib import Path
from textwrap import fill
from typing import Annotated, Any

import typer

from app.cli.flags import TARGET_FLAGS, CsvFlag, ThreadsFlag, spec_from, with_settings
from app.cli.terminal import print_table, progress_bar, saving, say, warn
from samplers.errors import InputError
from samplers.formatting import figure, listed
from sim.formats.outputs import GRADES, PAGE, check_outputs, inputs_of
from sim.formats.tables.writing import write_rows
from sim.grading.folder import handed_in, pages_for
from sim.progress import Progress

_EVIDENCE_WIDTH = 60
_FLAGS = [name for name in TARGET_FLAGS if name != "envelope_sd"]
_FEEDBACK = "Write a page for each submission in this folder."
_FILES = "Python files or notebooks that define a sampler, or folders of them."


@with_settings(_FLAGS)
def grade(
    files: Annotated[list[str], typer.Argument(help=_FILES)],
    threads: ThreadsFlag = None,
    csv: CsvFlag = None,
    feedback: Annotated[Path | None, typer.Option(help=_FEEDBACK, metavar="FOLDER")] = None,
    **settings: Any,
) -> None:
    """Test whether each file is a correct sampler: of the target, formula or model that is given,
    or else of four small targets.

    Every file is run, with all your rights: this is no sandbox.
    """
    spec = spec_from(settings) if any(each is not None for each in settings.values()) else None
    found = handed_in(files, [csv, feedback])
    pages = pages_for(found, _made(feedback)) if feedback else []
    check_outputs([(csv, GRADES), *((it, PAGE) for _, it in pages)], [*found, *inputs_of(spec)])
    if pages:
        from app.export.pages.feedback import write_feedback  # loads Qt, which may fail

    from sim.grading.grade import exams_for, grade_all

    with progress_bar("Drawing the truth"):
        exams = exams_for(spec, Progress(threads=threads))
    if exams[0].as_declared:
        warn(f"a sampler's point holds {listed(exams[0].names)}, as it does in the window", "note")
    with progress_bar(f"Grading {len(found)}") as tell:
        grades = grade_all(found, exams, Progress(tell, threads))
    with saving() as save:
        save(write_rows, csv, [each.row() for each in grades])
        lines = (
            (it.file, it.verdict, fill(it.evidence, _EVIDENCE_WIDTH), figure(it.ess_per_evaluation))
            for it in grades
        )
        print_table(("File", "Verdict", "Evidence", "ESS/eval"), lines, labels=3)
        counts = Counter(each.verdict for each in grades).most_common()
        say("\nVerdicts: " + ", ".join(f"{count} {verdict}" for verdict, count in counts))
        with progress_bar("Writing feedback") as tell:
            for done, ((name, path), each) in enumerate(zip(pages, grades, strict=False)):
                tell(done / len(pages))
                save(write_feedback, path, name, each)


def _made(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
    return folder
