"""Reads posteriors from a folder in posteriordb's layout."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

MOMENTS = {"mean_value": 1, "mean_squared_value": 2}  # posteriordb's name for each power


class Moment(NamedTuple):
    parameter: str
    power: int
    value: float
    error: float


class Problem(Protocol):
    """A Stan program with its data."""

    @property
    def model(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def data(self) -> dict[str, Any]: ...


def _read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Posterior:
    root: Path
    name: str

    @property
    def _entry(self) -> Any:
        return _read(self.root / "posteriors" / f"{self.name}.json")

    @property
    def model(self) -> str:
        """Its model's name, with its data's too if the folder has that model more than once."""
        name = self._entry["model_name"]
        return name if len([*self.root.glob(f"posteriors/*-{name}.json")]) == 1 else self.name

    @property
    def text(self) -> str:
        path = self.root / "models" / "stan" / f"{self._entry['model_name']}.stan"
        return path.read_text(encoding="utf-8")

    @property
    def data(self) -> dict[str, Any]:
        path = self.root / "data" / "data" / f"{self._entry['data_name']}.json.zip"
        with zipfile.ZipFile(path) as archive:
            return json.loads(archive.read(archive.namelist()[0]))

    @property
    def reference(self) -> list[Moment]:
        """The published means and mean squares, if there are any."""
        moments, summaries = [], self.root / "reference_posteriors" / "summary_statistics"
        for kind, power in MOMENTS.items():
            path = summaries / kind / kind / f"{self._entry['reference_posterior_name']}.json"
            if path.exists():
                table = _read(path)
                columns = (table[key] for key in ("names", kind, "mcse_mean"))
                rows = zip(*(c if isinstance(c, list) else [c] for c in columns), strict=True)
                moments += [Moment(name, power, value, error) for name, value, error in rows]
        return moments


def posteriors(folder: Path) -> list[Posterior]:
    root = folder / "posterior_database" if (folder / "posterior_database").is_dir() else folder
    return [Posterior(root, path.stem) for path in sorted(root.glob("posteriors/*.json"))]
