"""Command-line flags made from the fields of the settings record."""

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from app.cli.terminal import warn
from app.export.slide import PAGES, check_picture_name
from samplers.errors import InputError
from samplers.registry import SAMPLERS
from sim.formats.outputs import BY_SUFFIX, PAGE, Output
from sim.models.source import Source
from sim.spec import TARGET_FIELDS, TUNING_FIELDS, RunSpec, choices_of
from sim.targets.registry import TARGETS

Command = Callable[..., None]
TARGET_FLAGS = ("target", "model", "data", *TARGET_FIELDS)
RUN_FLAGS = (*TARGET_FLAGS, "sampler", *TUNING_FIELDS, "chains", "seed", "start")

CsvFlag = Annotated[Path | None, typer.Option("--csv", help="Write the table to this CSV file.")]
ThreadsFlag = Annotated[int | None, typer.Option(help="Threads to use; by default, every core.")]

_HELP = {
    "target": f"One of {', '.join(TARGETS)}. Except in grade, the default is robot.",
    "sampler": f"One of {', '.join(SAMPLERS)}, or your own FILE.py. The default is nuts.",
    "start": "Where every chain starts, as X,Y and so on. By default they are dispersed.",
}
_FILES = {
    "model": "Your own model: a Stan program (.stan) or a Python file (.py).",
    "data": "The model's data: JSON, CSV or R's dump. JSON is sought beside a Stan program.",
}


def with_settings(
    fields: Sequence[str], shown: Sequence[str] | None = None, shared: Command | None = None
) -> Callable[[Command], Command]:
    """Give a command a flag for each field. It takes them as `**settings`, None if not given. Its
    help lists only those that are `shown`, if that is given. It takes the flags of `shared` too."""

    def add_flags(command: Command) -> Command:
        own = list(inspect.signature(command).parameters.values())[:-1]
        own += inspect.signature(shared).parameters.values() if shared else ()
        keywords = [each.replace(kind=each.KEYWORD_ONLY) for each in own]
        flags = (_flag(name, is_hidden=name not in (shown or fields)) for name in fields)
        signature = inspect.Signature([*flags, *keywords])
        command.__dict__["__signature__"] = signature
        command.__annotations__ = {name: p.annotation for name, p in signature.parameters.items()}
        return command

    return add_flags


def _flag(name: str, is_hidden: bool) -> inspect.Parameter:
    kind, option = _option(name)
    option.hidden = is_hidden
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _option(name: str) -> tuple[Any, Any]:
    if name in _FILES:
        return str, typer.Option(help=_FILES[name], metavar="FILE", show_default=False)
    field = RunSpec.model_fields[name]
    kinds = get_args(field.annotation) or (field.annotation,)
    kind: Any = next((kind for kind in kinds if kind in (int, float, bool)), str)
    text = _HELP.get(name, field.description or "")
    if choices := choices_of(name):
        text += f" One of {', '.join(choices)}."
    if isinstance(field.default, int):
        text += f" The default is {field.default}."
    return kind, typer.Option(help=text, show_default=False)


def picture(path: Path | None) -> list[Output]:
    """For the guard."""
    if path is None:
        return []
    check_picture_name(path)
    return [(path, BY_SUFFIX[path.suffix.lower()])]


def web_page(path: Path | None) -> list[Output]:
    """For the guard."""
    if path is not None:
        check_picture_name(path, PAGES)
    return [(path, PAGE)]


def spec_from(settings: dict[str, Any]) -> RunSpec:
    """A tuning flag that the sampler has no use for is reported and left out, so that one
    command line can serve every sampler."""
    given = {name: value for name, value in settings.items() if value is not None}
    if "formula" in given and "model" in given:
        raise InputError("give --formula or --model, not both")
    for name in ("formula", "model"):
        if name in given and given.setdefault("target", name) != name:
            raise InputError(f"give --target or --{name}, not both")
    if "model" in given:
        given["model"] = Source.read(given["model"], given.pop("data", None))
    chosen = ("target", "model", "sampler")
    plain = RunSpec.of(**{name: given[name] for name in chosen if name in given})
    if plain.dim is None and given.get("dim") == 2:
        del given["dim"]
    for name in TUNING_FIELDS:
        if name in given and name not in SAMPLERS[plain.sampler].model_fields:
            user = next(key for key, sampler in SAMPLERS.items() if name in sampler.model_fields)
            RunSpec.of(sampler=user, **{name: given.pop(name)})  # a bad value is still an error
            warn(f"--{name.replace('_', '-')} does not apply to {plain.sampler}, and is ignored")
    spec = RunSpec.of(**given)
    for name in sorted(spec.tuning.idle):
        if name in given:
            warn(f"--{name.replace('_', '-')} needs --adapt and a warm-up, and is ignored")
    return spec
