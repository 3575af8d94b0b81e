"""`leapscope grade`."""

import glob
import os
import textwrap
from collections import Counter
from typing import Annotated

import typer

from app.cli.flags import CsvFlag, ThreadsFlag
from app.cli.terminal import print_table, progress_bar, saving, say
from samplers.errors import InputError
from samplers.formatting import figure
from sim.formats.outputs import GRADES, check_outputs
from sim.formats.tables.writing import write_rows
from sim.progress import Progress

_MOST_FILES, _EVIDENCE_WIDTH = 1000, 60


def grade(
    files: Annotated[list[str], typer.Argument(help="Python files that define step, or a folder.")],
    threads: ThreadsFlag = None,
    csv: CsvFlag = None,
) -> None:
    """Test whether each file's step(x, target, rng) is a correct sampler.

    Every file is run, with all your rights: this is no sandbox.
    """
    found = [file for given in files for file in _expanded(given)]
    if len(found) > _MOST_FILES:
        raise InputError(f"at most {_MOST_FILES:,} files are graded at once, not {len(found):,}")
    check_outputs([(csv, GRADES)], found)

    from sim.grading.grade import grade_all

    with progress_bar(f"Grading {len(found)}") as tell:
        grades = grade_all(found, Progress(tell, threads))
    with saving() as save:
        save(write_rows, csv, [each._asdict() for each in grades])
        lines = (
            (file, verdict, textwrap.fill(evidence, _EVIDENCE_WIDTH), figure(efficiency))
            for file, verdict, evidence, efficiency in grades
        )
        print_table(("File", "Verdict", "Evidence", "ESS/eval"), lines, labels=3)
        counts = Counter(each.verdict for each in grades).most_common()
        say("\nVerdicts: " + ", ".join(f"{count} {verdict}" for verdict, count in counts))


def _expanded(given: str) -> list[str]:
    """A mistyped name is refused before any work. Windows' shells leave `*.py` to the program."""
    if os.path.isfile(given):  # noqa: PTH113, as it never raises
        if not given.lower().endswith(".py"):
            raise InputError(f"cannot grade {given}: a sampler is a Python file (.py)")
        return [given]
    is_folder = os.path.isdir(given)  # noqa: PTH112
    pattern = os.path.join(glob.escape(given), "*.py") if is_folder else given  # noqa: PTH118
    found = sorted(name for name in glob.glob(pattern) if name.lower().endswith(".py"))  # noqa: PTH207
    if not found:
        reason = "the folder holds no Python file" if is_folder else "there is no such Python file"
        raise InputError(f"cannot grade {given}: {reason}")
    return found
