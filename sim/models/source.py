"""A model as a frozen value: its text, includes and data. Making one runs none of its code."""

import os
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self, cast

from pydantic import BaseModel, ConfigDict, Field

from sim.coordinates import Axis
from sim.models import data as data_files
from sim.models.data import Json
from sim.models.errors import ModelError
from sim.tables.frames import Frame, is_frame

if TYPE_CHECKING:  # it loads Lark
    from sim.models.stan.text import Fetch, StanText
SUFFIXES: dict[str, Literal["stan", "python"]] = {".stan": "stan", ".py": "python"}
_MAX_BYTES = 5_000_000

Data = str | os.PathLike[str] | Mapping[str, object] | Frame | None


class Held:
    """A model that exists only as an object in this program. It equals only itself.
    `build` gives its `Target`, whose module imports this one."""

    def __init__(self, name: str, build: Callable[["Source"], object]) -> None:
        self.name, self.build = name, build

    def __deepcopy__(self, _memo: object) -> Self:
        return self


class Source(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", arbitrary_types_allowed=True, defer_build=True
    )

    language: Literal["stan", "python"]
    file: str  # names the model; it is not read again
    text: str = Field(repr=False)
    includes: tuple[tuple[str, str], ...] = Field((), repr=False)  # path from the model, and text
    data: str | None = Field(None, repr=False)  # JSON
    data_file: str = ""
    # Of data from a table: each size with the labels that it counts, and what was assumed.
    labels: tuple[tuple[str, Axis], ...] | None = Field(None, repr=False)
    notices: tuple[str, ...] = Field((), repr=False, exclude=True)
    read_at: int = Field(0, repr=False)  # Python may read other files, so each reading is new
    held: Held | None = Field(None, repr=False)

    @classmethod
    def read(cls, file: str | os.PathLike[str], data: Data = None, text: str | None = None) -> Self:
        """`text` stands for the file's own, as an editor's does before it is saved. Without
        `data`, a Stan program's is looked for beside it."""
        path = Path(file).expanduser().absolute()
        if (language := SUFFIXES.get(path.suffix.lower())) is None:
            raise ModelError("a model is a Stan program (.stan) or a Python file (.py)", str(path))
        source = cls(language=language, file=str(path), text="")
        source = source.edited(read_text(path) if text is None else text)
        if data is None and language == "stan":
            names = source.stan_text().data_names()
            data = data_files.beside(path, names) if names else None
        return source.with_data(data)

    @property
    def name(self) -> str:
        return self.held.name if self.held else Path(self.file).name

    def edited(self, text: str) -> Self:
        """With other text and the same data. Includes are read again where they still exist."""
        text = plain_lines(text)
        if self.language == "python":
            return self.model_copy(update={"text": text, "read_at": time.time_ns()})
        folder, known, used = Path(self.file).parent, dict(self.includes), dict[str, str]()

        def fetch(name: str, asker: str) -> tuple[str, str]:
            for key in self._keys(name, asker):
                if key not in used and os.path.isfile(folder / key):  # noqa: PTH113, never raises
                    known[key] = plain_lines(read_text(folder / key))
                if key in known:
                    used[key] = known[key]
                    return str(folder / key), known[key]
            raise LookupError(name)

        _expanded(text, self.file, fetch)
        return self.model_copy(update={"text": text, "includes": tuple(used.items())})

    def with_data(self, data: Data) -> Self:
        path = Path(data).expanduser().absolute() if isinstance(data, str | os.PathLike) else None
        table = data if is_frame(data) else path if path and data_files.is_table(path) else None
        labels, notices = dict[str, Axis](), list[str]()
        if table is not None:
            from sim.models.table import data_from

            data, labels, notices = data_from(table, self._program())
        elif path:
            data = data_files.read(path)
        text = None if data is None else data_files.as_text(cast(Mapping[str, object], data))
        about = {"labels": tuple(labels.items()) or None, "notices": tuple(notices)}
        return self.model_copy(update={"data": text, "data_file": str(path or ""), **about})

    def takes_table(self, path: Path) -> bool:
        """Whether it is a table of this model's data, and not of draws."""
        from sim.models.table import is_data_for

        return is_data_for(self._program(), path)

    def _program(self) -> "StanText | str":
        return self.stan_text() if self.language == "stan" else self.text

    def values(self) -> dict[str, Json]:
        return data_files.parse(self.data or "{}", self.data_file or "data")

    def declared_values(self) -> dict[str, Json]:
        """Only the data that a Stan program declares. A Python file may use any of its own."""
        if self.language != "stan" or self.data is None:
            return self.values()
        names = self.stan_text().data_names()
        return {name: value for name, value in self.values().items() if name in names}

    def stan_text(self) -> "StanText":
        """From this record alone: no file is read."""
        folder, known = Path(self.file).parent, dict(self.includes)

        def fetch(name: str, asker: str) -> tuple[str, str]:
            key = [key for key in self._keys(name, asker) if key in known][0]  # noqa: RUF015
            return str(folder / key), known[key]

        return _expanded(self.text, self.file, fetch)

    def _keys(self, name: str, asker: str) -> list[str]:
        """Where an include may be, from the model's folder: there, or beside the file that asks."""
        places = [Path(name)]
        with suppress(ValueError):
            places.append(Path(asker).parent.relative_to(Path(self.file).parent) / name)
        return [Path(os.path.normpath(place)).as_posix() for place in places]


def _expanded(text: str, file: str, fetch: "Fetch") -> "StanText":
    from sim.models.stan.text import StanText

    return StanText(text, file, fetch)


def is_pymc_model(model: object) -> bool:
    """Without importing PyMC: whoever has made one already has."""
    return isinstance(model, getattr(sys.modules.get("pymc"), "Model", ()))


def read_text(path: Path) -> str:
    return data_files.read_text(path, _MAX_BYTES)


def plain_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
