"""`leapscope poster`, `compare`, `audit` and `sweep`."""

import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli.flags import (
    TARGET_FLAGS,
    Command,
    CsvFlag,
    ThreadsFlag,
    picture,
    spec_from,
    with_settings,
)
from app.cli.terminal import print_table, progress_bar, saving, say
from app.export.slide import Slide
from samplers.errors import InputError
from sim.formats.outputs import METRICS, STUDY, check_outputs, inputs_of
from sim.formats.tables.writing import write_rows
from sim.progress import Progress
from sim.studies.catalogue import STUDIES, Row, conduct, texts
from sim.studies.line_up import POSTERS, every_contestant, line_up

_FLAGS = (*TARGET_FLAGS, "seed")
_SWEEPS = ("tuning", "dimension")
_CELL_WIDTH, _FIGURE_SIZE = 60, "1500x660"
_SAMPLERS = (
    f"The contestants, with commas between: any of {', '.join(every_contestant())}, a FILE.py, or "
    f"all. The default is {','.join(POSTERS)}."
)


def _with_study_flags(*studies: str) -> Callable[[Command], Command]:
    def size_flag(field: str) -> object:
        fields = [STUDIES[name].size.model_fields[field] for name in studies]
        defaults = " or ".join(f"{each.default:,}" for each in fields)
        defaults += ", by kind" if len(fields) > 1 else ""
        text = f"{fields[0].description} The default is {defaults}."
        return typer.Option(help=text, show_default=False)

    def shared(
        seeds: Annotated[int | None, size_flag("seeds")] = None,
        evaluations: Annotated[int | None, size_flag("evaluations")] = None,
        threads: ThreadsFlag = None,
        csv: CsvFlag = None,
        figure: Annotated[
            Path | None, typer.Option(help="Draw the result in this PNG, SVG or PDF file.")
        ] = None,
        size: Annotated[
            str, typer.Option(help="The figure's width and height in pixels.")
        ] = _FIGURE_SIZE,
        title: Annotated[
            str | None, typer.Option(help="The figure's title, in place of the question.")
        ] = None,
    ) -> None: ...

    return with_settings(_FLAGS, shared=shared)


@_with_study_flags("compare")
def compare(
    samplers: Annotated[str | None, typer.Option(help=_SAMPLERS, show_default=False)] = None,
    **flags: Any,
) -> None:
    """Rank samplers and tunings by ESS/s, on equal budgets over many seeds."""
    own = {} if samplers is None else {"tunings": line_up(samplers.split(","))}
    _conduct("compare", flags, **own)


@_with_study_flags("audit")
def audit(**flags: Any) -> None:
    """Rerun the poster's protocol over many seeds, and test its four claims."""
    _conduct("audit", flags)


@with_settings(["gradient"])
def poster(csv: CsvFlag = None, **flags: Any) -> None:
    """Reproduce the poster's table, beside its printed figures."""
    _conduct("poster", flags | {"csv": csv})


@_with_study_flags(*(f"sweep-{kind}" for kind in _SWEEPS))
def sweep(
    kind: Annotated[str, typer.Argument(help="What to vary: tuning or dimension.")] = "tuning",
    **flags: Any,
) -> None:
    """Measure efficiency across tunings of MH and HMC, or across dimensions on normal."""
    if kind not in _SWEEPS:
        raise InputError(f"there is no sweep named {kind!r:.60}; choose {' or '.join(_SWEEPS)}")
    if kind == "dimension" and flags["dim"] is not None:
        raise InputError("dim: this sweep tries every dimension from 2 to 256; leave --dim out")
    _conduct(f"sweep-{kind}", flags)


def _conduct(name: str, flags: dict[str, Any], **own: list[Row]) -> None:
    study, given = STUDIES[name], {flag: it for flag, it in flags.items() if it is not None}
    csv, figure = given.get("csv"), given.get("figure")
    slide = Slide.of(given.get("size", _FIGURE_SIZE), given.get("title", texts(name)["question"]))
    if not given.keys() & {"target", "formula", "model"}:
        given["target"] = study.only_target
    target = spec_from({flag: given[flag] for flag in _FLAGS if flag in given})
    size = study.size.of(**{flag: given[flag] for flag in study.size.model_fields if flag in given})
    students = [each["code"].file for each in own.get("tunings", ()) if "code" in each]
    table = csv, METRICS if name == "poster" else STUDY
    check_outputs([table, *picture(figure)], [*inputs_of(target), *students])

    with progress_bar(texts(name)["title"]) as tell:
        outcome = conduct(name, target, size, Progress(tell, given.get("threads")), **own)
    with saving() as save:
        save(write_rows, csv, outcome.rows)
        say(f"{outcome.caption}\n")
        wrapped = ([textwrap.fill(cell, _CELL_WIDTH) for cell in line] for line in outcome.lines)
        print_table(outcome.header, wrapped, outcome.labels)
        say(f"\n{outcome.notes}\n\n{outcome.summary}")
        if figure:
            from app.studies.figures.sheet import save_figure

            save(partial(save_figure, name, outcome, slide), figure)
