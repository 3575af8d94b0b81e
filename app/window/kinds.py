"""The kinds of file that the window opens. However files arrive, they are sorted by this table."""

from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from app.scenes.files import LESSON_SUFFIX, SCENE_SUFFIX, is_scene, read_lesson, read_scene
from samplers.errors import InputError
from samplers.function.code import SUFFIXES, defines_step
from sim.formats.patterns import is_companion
from sim.models.data import DATA_SUFFIXES
from sim.models.load import data_tables
from sim.models.source import Source

Files = dict[str, list[Path]]  # by their kind's name


class Kind(NamedTuple):
    title: str
    suffixes: tuple[str, ...]
    opener: str  # "module:function", called with the window and the `Files`; it may raise
    claims: Callable[[Path], bool] = lambda _: True  # tells it from a later kind of that suffix
    check: Callable[[Path], object] = lambda _: None  # refuses a bad one before any window opens
    companions: tuple[str, ...] = ()  # the kinds that may come with it
    many: bool = False  # whether several files of it belong together


# Of the kinds that arrive together, the first opens the rest.
KINDS = {
    "scene": Kind("Scenes", (SCENE_SUFFIX,), "app.window.scenes:open_scene_file", check=read_scene),
    "lesson": Kind(
        "Lessons", (LESSON_SUFFIX,), "app.window.lessons:open_lesson", check=read_lesson
    ),
    "fit": Kind(
        "Fits",
        (".csv", ".tsv", ".txt", ".nc", ".nc4", ".netcdf", ".h5", ".hdf5"),
        "app.window.fits:open_fit",
        claims=lambda path: not _begins_as_json(path),
        companions=("model", "data"),
        many=True,
    ),
    "sampler": Kind("Samplers", SUFFIXES, "app.window.own_sampler:open_sampler", defines_step),
    "model": Kind("Models", (".stan", ".py"), "app.window.models:open_model", companions=("data",)),
    "data": Kind(
        "A model's data",
        DATA_SUFFIXES,
        "app.window.models:open_data",
        claims=lambda path: not is_scene(path),
    ),
}


def _begins_as_json(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(256).removeprefix(BOM_UTF8).lstrip().startswith(b"{")
    except OSError:  # its reader will say why
        return False


def kind_of(path: Path) -> str:
    """A scene may have any name."""
    suffix = path.suffix.lower()
    fitting = (name for name, it in KINDS.items() if suffix in it.suffixes and it.claims(path))
    return next(fitting, "scene")


def sort_files(paths: Sequence[Path], model: Source | Path | None = None) -> tuple[Kind, Files]:
    """The kind that opens them, if they can be opened together. A table is data if its columns are
    those that a model asks for: one among them, or else the `model` in hand."""
    files: Files = {}
    for path in dict.fromkeys(paths):
        if not path.is_file():
            reason = "it is not a file" if path.exists() else "there is no such file"
            raise InputError(f"cannot open {path.name or path}: {reason}")
        files.setdefault(kind_of(path), []).append(path)
    if tables := data_tables(files.get("model", [model])[0], files.get("fit", [])):
        files["data"] = files.get("data", []) + tables
        files["fit"] = [path for path in files["fit"] if path not in tables]
    if files.get("fit") and "data" in files:
        files["data"] = [path for path in files["data"] if not is_companion(path)]
    files = {name: group for name, group in files.items() if group}
    lead = next(name for name in KINDS if name in files)
    for name, group in files.items():
        is_stranger = name != lead and name not in KINDS[lead].companions
        if is_stranger or (len(group) > 1 and not KINDS[name].many):
            first = files[lead][0] if is_stranger else group[0]
            raise InputError(f"cannot open {first.name} with {group[-1].name}: open one at a time")
    for name, group in files.items():
        for path in group:
            KINDS[name].check(path)
    return KINDS[lead], files
