"""`leapscope grade`."""

import textwrap
from collections import Counter
from typing import Annotated, Any

import typer

from app.cli.flags import TARGET_FLAGS, CsvFlag, ThreadsFlag, spec_from, with_settings
from app.cli.terminal import print_table, progress_bar, saving, say, warn
from samplers.formatting import figure
from sim.draws.parts import listed
from sim.formats.outputs import GRADES, check_outputs, inputs_of
from sim.formats.tables.writing import write_rows
from sim.grading.folder import handed_in
from sim.progress import Progress

_EVIDENCE_WIDTH = 60
_FLAGS = [name for name in TARGET_FLAGS if name != "envelope_sd"]
_FILES = "Python files or notebooks that define a sampler, or folders of them."


@with_settings(_FLAGS)
def grade(
    files: Annotated[list[str], typer.Argument(help=_FILES)],
    threads: ThreadsFlag = None,
    csv: CsvFlag = None,
    **settings: Any,
) -> None:
    """Test whether each file is a correct sampler: of the target, formula or model that is given,
    or else of four small targets.

    Every file is run, with all your rights: this is no sandbox.
    """
    spec = spec_from(settings) if any(each is not None for each in settings.values()) else None
    found = handed_in(files, [csv])
    check_outputs([(csv, GRADES)], [*found, *inputs_of(spec)])

    from sim.grading.grade import exams_for, mark_all

    with progress_bar("Drawing the truth"):
        exams = exams_for(spec, Progress(threads=threads))
    if exams[0].as_declared:
        warn(f"x holds {listed(exams[0].names)}, as it does in the window", "note")
    with progress_bar(f"Grading {len(found)}") as tell:
        marks = mark_all(found, exams, Progress(tell, threads))
    grades = [each.grade for each in marks]
    with saving() as save:
        save(write_rows, csv, [each._asdict() for each in grades])
        lines = (
            (file, verdict, textwrap.fill(evidence, _EVIDENCE_WIDTH), figure(efficiency))
            for file, verdict, evidence, efficiency in grades
        )
        print_table(("File", "Verdict", "Evidence", "ESS/eval"), lines, labels=3)
        counts = Counter(each.verdict for each in grades).most_common()
        say("\nVerdicts: " + ", ".join(f"{count} {verdict}" for verdict, count in counts))
