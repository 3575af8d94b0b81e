"""Reads scene and lesson files, and writes scenes. A fault is named with its file and its field."""

import json
import tomllib
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from app.lessons.backslashes import check_backslashes
from app.lessons.format import Lesson, counted_from_one
from app.scenes.format import VERSION, Scene
from samplers.errors import InputError
from samplers.registry import SAMPLERS
from samplers.settings import Settings, explain
from samplers.typed import Written
from sim.formats.atomic import write_file
from sim.models.data import as_text

SCENE_SUFFIX, LESSON_SUFFIX = ".leapscope", ".toml"
MAX_BYTES = 32 * 1024**2

Document = TypeVar("Document", bound=Settings)


def read_scene(path: Path) -> Scene:
    return _read(path, Scene, "JSON", _json)


def is_scene(path: Path) -> bool:
    """Whether a JSON file is meant as one, whatever its name."""
    try:
        values = path.stat().st_size <= MAX_BYTES and json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return False
    return isinstance(values, dict) and isinstance(values.get("run"), dict)


def read_lesson(path: Path) -> Lesson:
    return _read(path, Lesson, "TOML", _toml)


def write_scene(path: Path, scene: Scene) -> list[str]:
    """A setting a line. Defaults are written too, since a later release may change them. Of a
    model's data it holds only what the program declares, whose names are returned."""

    def text(value: object, depth: int = 1) -> str:
        if not isinstance(value, dict):
            return json.dumps(value)
        lines = (f'{"  " * depth}"{key}": {text(each, depth + 1)}' for key, each in value.items())
        return "{\n" + ",\n".join(lines) + "\n" + "  " * (depth - 1) + "}"

    if scene.run.model and scene.run.model.held:
        raise InputError("A scene can hold a model only if that came from a file.")
    values, data = scene.model_dump(mode="json", exclude_none=True), {}
    values["version"] = VERSION
    if source := scene.run.model:
        model, data = values["run"]["model"], source.declared_values()
        for private in ("read_at", "labels"):  # a table's labels are often people's names
            model.pop(private, None)
        model |= {"data": as_text(data) if data else None, "data_file": Path(source.data_file).name}
        if source.language == "stan":  # held whole, it need not tell where it came from
            model["file"] = source.name
    written = text(values) + "\n"
    if len(written) > MAX_BYTES:
        limit = MAX_BYTES // 1024**2
        raise InputError(f"A scene is at most {limit} MiB, and this model's data makes it more.")
    write_file(path, written)
    return list(data)


def built_in(folder: str) -> list[Path]:
    """The files of `resources/lessons` or `resources/scenes`, in order."""
    found = Path(str(files("resources")), folder).iterdir()
    return sorted(path for path in found if path.suffix in (SCENE_SUFFIX, LESSON_SUFFIX))


def lesson_titles() -> dict[Path, str]:
    return {path: str(_toml(path.read_bytes())["title"]) for path in built_in("lessons")}


def _json(data: bytes) -> object:
    return json.loads(data, object_pairs_hook=_once_each, parse_float=Written)


def _toml(data: bytes) -> dict[str, object]:
    text = data.decode("utf-8-sig")
    check_backslashes(text)
    return tomllib.loads(text, parse_float=Written)


def _once_each(pairs: list[tuple[str, object]]) -> dict[str, object]:
    values: dict[str, object] = {}
    for key, value in pairs:
        if key in values:
            raise InputError(f"{key:.60}: this field is given twice")
        values[key] = value
    return values


def _as_before_version_3(document: dict[str, Any]) -> None:
    """Then `auto` learnt no map, and Gibbs always took slice steps. What was saved must show so."""
    pages = document.get("pages")
    for page in pages if isinstance(pages, list) else [{"scene": document}]:
        with suppress(TypeError, KeyError, AttributeError):  # validation will say what is amiss
            run = page["scene"]["run"]
            is_auto = run.get("metric", run.get("model") and "auto") == "auto"
            if is_auto and "straighten" in SAMPLERS[run.get("sampler", "nuts")].model_fields:
                run.setdefault("straighten", False)
            if run["sampler"].strip().lower() == "gibbs":
                run.setdefault("exact_conditionals", False)


def _read(
    path: Path, kind: type[Document], syntax: str, parse: Callable[[bytes], object]
) -> Document:
    noun = kind.__name__.lower()
    try:
        if not path.is_file():
            raise InputError("it is not a file" if path.exists() else "there is no such file")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"a {noun} is at most {MAX_BYTES // 1024**2} MiB, and this is more")
        if not data.strip():
            raise InputError("it is empty")
        values = parse(data)
        if not isinstance(values, dict):
            raise InputError(f"a {noun} is a set of named fields, between {{ and }}")
        if values.get("version") != VERSION:
            _as_before_version_3(values)
        return kind.model_validate(values)
    except InputError as error:
        reason = str(error)
    except ValidationError as error:
        reason = counted_from_one(explain(error))
    except OSError as error:
        reason = error.strerror or str(error)
    except UnicodeError:
        reason = f"it is not text in UTF-8, as a {noun} should be"
    except RecursionError:
        reason = "its brackets are nested too deeply"
    except ValueError as error:
        reason = f"a {noun} is written in {syntax}, and this is not: {error}"
    raise InputError(f"cannot open {path.name or path}: {reason:.400}")
