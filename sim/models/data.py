"""A model's data: read from JSON or R's dump, or from Python's values, and kept as JSON text."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sim.models.errors import ModelError

MAX_BYTES = 200_000_000
_DUMPS = (".r", ".rdump")
DATA_SUFFIXES = (".json", ".zip", *_DUMPS)
_USUAL_NAMES = (
    "{}.json",
    "{}.data.json",
    "{}_data.json",
    "{}-data.json",
    "{}.json.zip",
    "{}.data.R",
)
_MAX_SEARCHED_BYTES = 20_000_000
_FORM = 'a JSON object with an entry for each variable, such as {"N": 2, "y": [0.5, 1.2]}'


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            return _within(file.read(limit + 1), limit, path)
    except (OSError, ValueError) as error:
        if isinstance(error, ModelError):
            raise
        reason = getattr(error, "strerror", None) or error
        raise ModelError(f"cannot read {path}: {reason}") from None


def _within(content: bytes, limit: int, path: Path) -> bytes:
    if len(content) > limit:
        raise ModelError(f"the file is over the limit of {limit / 1e6:g} MB", str(path))
    return content


def _unzipped(path: Path) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            (name,) = (x for x in archive.namelist() if x.endswith(".json") and "__MACOSX" not in x)
            with archive.open(name) as file:
                content = file.read(MAX_BYTES + 1)
    except Exception:  # each kind of damage has its own
        raise ModelError("cannot read it as a zip archive of one JSON file", str(path)) from None
    return _within(content, MAX_BYTES, path)


def parse(content: bytes | str, file: str) -> dict[str, Any]:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name, value in pairs:
            if values.setdefault(name, value) is not value and values[name] != value:
                raise ModelError(f"{name} is given twice, with different values", file)
        return values

    try:
        values = json.loads(content, object_pairs_hook=once_each)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON ({error.msg}, at column {error.colno}). Data must be {_FORM}"
        raise ModelError(cause, file, error.lineno) from None
    except (UnicodeError, RecursionError):
        raise ModelError(f"not JSON text in UTF-8. Data must be {_FORM}", file) from None
    if not isinstance(values, dict):
        raise ModelError(f"data must be {_FORM}", file)
    return values


def read(path: Path) -> dict[str, Any]:
    if path.suffix.lower() in _DUMPS:
        from sim.models import rdump  # Lark is slow to import

        return rdump.parse(read_bytes(path, MAX_BYTES).decode("utf-8-sig", "replace"), str(path))
    is_zipped = path.suffix.lower() == ".zip" and path.is_file()
    return parse(_unzipped(path) if is_zipped else read_bytes(path, MAX_BYTES), str(path))


def as_text(values: Mapping[str, Any]) -> str:
    """Arrays, series and ranges become lists."""

    def plain(value: Any) -> Any:
        value = value.to_numpy() if hasattr(value, "to_numpy") else value
        return value.tolist() if hasattr(value, "tolist") else list(value)

    try:
        return json.dumps(dict(values), default=plain)
    except (TypeError, ValueError) as error:
        raise ModelError(f"data: should map names to numbers and arrays ({error})") from None


def beside(model: Path, names: set[str]) -> Path | None:
    """The file named after the model, or else the only one in its folder that has these names."""
    for pattern in _USUAL_NAMES:
        if (path := model.with_name(pattern.format(model.stem))).is_file():
            return path
    fitting: list[Path] = []
    searched = 0
    for path in filter(Path.is_file, model.parent.glob("*.json")):
        if (searched := searched + path.stat().st_size) > _MAX_SEARCHED_BYTES:
            fitting = []
            break
        try:
            fitting += [path] * (names <= read(path).keys())
        except ModelError:
            continue
    if len(fitting) == 1:
        return fitting[0]
    return path if not fitting and (path := model.with_name("data.json")).is_file() else None
