"""`leapscope poster`, `compare`, `audit` and `sweep`."""

import textwrap
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli.flags import TARGET_FLAGS, CsvFlag, ThreadsFlag, picture, spec_from, with_settings
from app.cli.terminal import print_table, progress_bar, saving, say
from app.export.slide import Slide
from samplers.errors import InputError
from sim.formats.outputs import METRICS, STUDY, check_outputs, inputs_of
from sim.formats.tables.writing import write_rows
from sim.progress import Progress
from sim.studies.catalogue import STUDIES, conduct, texts
from sim.studies.line_up import POSTERS, every_contestant, line_up

_FLAGS = (*TARGET_FLAGS, "seed")
_SWEEPS = ("tuning", "dimension")
_CELL_WIDTH, _FIGURE_SIZE = 60, "1500x660"


def _size_flag(field: str, *studies: str) -> Any:
    fields = [STUDIES[name].size.model_fields[field] for name in studies]
    defaults = " or ".join(f"{each.default:,}" for each in fields)
    text = f"{fields[0].description} The default is {defaults}{', by kind' * (len(fields) > 1)}."
    return typer.Option(help=text, show_default=False)


FigureFlag = Annotated[
    Path | None, typer.Option(help="Draw the result in this PNG, SVG or PDF file.")
]
SizeFlag = Annotated[str, typer.Option(help="The figure's width and height in pixels.")]
TitleFlag = Annotated[
    str | None, typer.Option(help="The figure's title, in place of the question.")
]
_BOTH_SWEEPS = tuple(f"sweep-{kind}" for kind in _SWEEPS)


_SAMPLERS = (
    f"The contestants, with commas between: any of {', '.join(every_contestant())}, a FILE.py, or "
    f"all. The default is {','.join(POSTERS)}."
)


@with_settings(_FLAGS)
def compare(
    samplers: Annotated[str | None, typer.Option(help=_SAMPLERS, show_default=False)] = None,
    seeds: Annotated[int | None, _size_flag("seeds", "compare")] = None,
    evaluations: Annotated[int | None, _size_flag("evaluations", "compare")] = None,
    threads: ThreadsFlag = None,
    csv: CsvFlag = None,
    figure: FigureFlag = None,
    size: SizeFlag = _FIGURE_SIZE,
    title: TitleFlag = None,
    **settings: Any,
) -> None:
    """Rank samplers and tunings by ESS/s, on equal budgets over many seeds."""
    own = {} if samplers is None else {"tunings": line_up(samplers.split(","))}
    _conduct(
        "compare",
        settings,
        threads,
        csv,
        (figure, size, title),
        own,
        seeds=seeds,
        evaluations=evaluations,
    )


@with_settings(_FLAGS)
def audit(
    seeds: Annotated[int | None, _size_flag("seeds", "audit")] = None,
    evaluations: Annotated[int | None, _size_flag("evaluations", "audit")] = None,
    threads: ThreadsFlag = None,
    csv: CsvFlag = None,
    figure: FigureFlag = None,
    size: SizeFlag = _FIGURE_SIZE,
    title: TitleFlag = None,
    **settings: Any,
) -> None:
    """Rerun the poster's protocol over many seeds, and test its four claims."""
    _conduct(
        "audit", settings, threads, csv, (figure, size, title), seeds=seeds, evaluations=evaluations
    )


@with_settings(["gradient"])
def poster(csv: CsvFlag = None, **settings: Any) -> None:
    """Reproduce the poster's table, beside its printed figures."""
    _conduct("poster", settings, None, csv, (None, _FIGURE_SIZE, None))


@with_settings(_FLAGS)
def sweep(
    kind: Annotated[str, typer.Argument(help="What to vary: tuning or dimension.")] = "tuning",
    seeds: Annotated[int | None, _size_flag("seeds", *_BOTH_SWEEPS)] = None,
    evaluations: Annotated[int | None, _size_flag("evaluations", *_BOTH_SWEEPS)] = None,
    threads: ThreadsFlag = None,
    csv: CsvFlag = None,
    figure: FigureFlag = None,
    size: SizeFlag = _FIGURE_SIZE,
    title: TitleFlag = None,
    **settings: Any,
) -> None:
    """Measure efficiency across tunings of MH and HMC, or across dimensions on normal."""
    if kind not in _SWEEPS:
        raise InputError(f"there is no sweep named {kind!r:.60}; choose {' or '.join(_SWEEPS)}")
    if kind == "dimension" and settings["dim"] is not None:
        raise InputError("dim: this sweep tries every dimension from 2 to 256; leave --dim out")
    _conduct(
        f"sweep-{kind}",
        settings,
        threads,
        csv,
        (figure, size, title),
        seeds=seeds,
        evaluations=evaluations,
    )


def _conduct(
    name: str,
    settings: dict[str, Any],
    threads: int | None,
    csv: Path | None,
    drawing: tuple[Path | None, str, str | None],
    own: dict[str, Any] | None = None,
    **sizes: int | None,
) -> None:
    study, (figure, pixels, title) = STUDIES[name], drawing
    slide = Slide.of(pixels, texts(name)["question"] if title is None else title)
    if all(settings.get(each) is None for each in ("target", "formula", "model")):
        settings["target"] = study.only_target
    target = spec_from(settings)
    sizes["seed"] = settings.get("seed")
    size = study.size.of(**{field: value for field, value in sizes.items() if value is not None})
    students = [each["code"].file for each in (own or {}).get("tunings", ()) if "code" in each]
    table = csv, METRICS if name == "poster" else STUDY
    check_outputs([table, *picture(figure)], [*inputs_of(target), *students])

    with progress_bar(texts(name)["title"]) as tell:
        outcome = conduct(name, target, size, Progress(tell, threads), **own or {})
    with saving() as save:
        save(write_rows, csv, outcome.rows)
        say(f"{outcome.caption}\n")
        wrapped = ([textwrap.fill(cell, _CELL_WIDTH) for cell in line] for line in outcome.lines)
        print_table(outcome.header, wrapped, outcome.labels)
        say(f"\n{outcome.notes}\n\n{outcome.summary}")
        if figure:
            from app.studies.figures.sheet import save_figure

            save(partial(save_figure, name, outcome, slide), figure)
