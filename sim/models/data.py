"""A model's data: read from JSON or R's dump, or from Python's values, and kept as JSON text."""

import json
import re
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import TypeAlias

from samplers.errors import InputError
from samplers.text import decoded
from sim.models.errors import MAX_NUMBERS, TOO_MANY_NUMBERS, ModelError

Json: TypeAlias = "bool | int | float | str | list[Json] | dict[str, Json] | None"

MAX_NESTING = 30  # with the object round them, within the axes that NumPy's iterators allow
MAX_BYTES = 200_000_000
_DUMPS = (".r", ".rdump")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt")  # which a fit may have too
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
_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_ALL_BUT_BRACKETS = re.compile(rf'{_STRING}|[^\[\]{{}}"]+|"[\s\S]*')
_NOT_FINITE = re.compile(rf"{_STRING}|\+?\b(?:(inf|infinity)|(nan))\b", re.IGNORECASE)


def read_text(path: Path, limit: int) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ModelError(f"cannot read {path}: {reason}") from None
    if len(content) > limit:
        raise ModelError(f"the file is over the limit of {limit / 1e6:g} MB", str(path))
    return _decoded(content, path)


def _decoded(content: bytes, path: Path) -> str:
    try:
        return decoded(content, "this")
    except InputError as error:
        raise ModelError(str(error), str(path)) from None


def _unzipped(path: Path) -> str:
    cause = "cannot read it as a zip archive of one JSON file"
    with suppress(Exception), zipfile.ZipFile(path) as archive:  # each damage has its own kind
        (name,) = (x for x in archive.namelist() if x.endswith(".json") and "__MACOSX" not in x)
        entry = archive.getinfo(name)
        if entry.file_size > MAX_BYTES:
            cause = f"unpacked, the file is over the limit of {MAX_BYTES / 1e6:g} MB"
        elif entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python unpacks the other kinds whole, whatever size they claim.
            cause = "only a zip with the usual compression, deflate, is read. Unpack it first"
        else:
            with archive.open(entry) as file:
                return _decoded(file.read(MAX_BYTES), path)
    raise ModelError(cause, str(path))


def once_each(pairs: Iterable[tuple[str, Json]], file: str) -> dict[str, Json]:
    values: dict[str, Json] = {}
    for name, value in pairs:
        if values.setdefault(name, value) is not value and values[name] != value:
            raise ModelError(f"{name} is given twice, with different values", file)
    return values


def parse(text: str, file: str) -> dict[str, Json]:
    if text.count(",") > MAX_NUMBERS:
        raise ModelError(TOO_MANY_NUMBERS, file)
    depths = accumulate(1 if each in "[{" else -1 for each in _ALL_BUT_BRACKETS.sub("", text))
    if any(depth > MAX_NESTING for depth in depths):
        raise ModelError(f"the data is nested more than {MAX_NESTING} deep", file)
    if any(word in text for word in ("Inf", "inf", "nan")):
        text = _NOT_FINITE.sub(_as_in_json, text)
    try:
        values = json.loads(text, object_pairs_hook=lambda pairs: once_each(pairs, file))
    except json.JSONDecodeError as error:
        cause = f"not valid JSON ({error.msg}, at column {error.colno}). Data must be {_FORM}"
        raise ModelError(cause, file, error.lineno) from None
    except ModelError:
        raise
    except ValueError:
        raise ModelError("a number has thousands of digits", file) from None
    if not isinstance(values, dict):
        raise ModelError(f"data must be {_FORM}", file)
    return values


def _as_in_json(match: re.Match[str]) -> str:
    """R and CmdStan write a bare `Inf`, and Python `inf` and `nan`."""
    if match[1]:
        return "Infinity"
    return "NaN" if match[2] else match[0]


def is_table(path: Path) -> bool:
    """JSON may have any name."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        is_json = file.read(256).lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n").startswith(b"{")
        return path.suffix.lower() in TABLE_SUFFIXES and not is_json
    return False


def read(path: Path) -> dict[str, Json]:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise ModelError("this is a workbook. Save its sheet as CSV", str(path))
    if path.suffix.lower() in _DUMPS:
        from sim.models import rdump  # Lark is slow to import

        return once_each(rdump.parse(read_text(path, MAX_BYTES), str(path)), str(path))
    is_zipped = path.suffix.lower() == ".zip" and path.is_file()
    return parse(_unzipped(path) if is_zipped else read_text(path, MAX_BYTES), str(path))


def as_text(values: Mapping[str, object]) -> str:
    """Arrays, series and ranges become lists."""

    def plain(value: Iterable[object]) -> object:
        value = value.to_numpy() if hasattr(value, "to_numpy") else value
        return value.tolist() if hasattr(value, "tolist") else list(value)

    try:
        return json.dumps(dict(values), default=plain)
    except (TypeError, ValueError, RecursionError) as error:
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
        with suppress(ModelError):
            if names <= read(path).keys():
                fitting.append(path)
    if len(fitting) == 1:
        return fitting[0]
    return path if not fitting and (path := model.with_name("data.json")).is_file() else None
