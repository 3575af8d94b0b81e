"""Sick models. Each has a cause, the variables that may be named first, and its settings."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from sim.findings.finding import Diagnosis
from sim.models.source import Source
from sim.spec import RunSpec

_PRELUDE = "import numpy as np\n"


class SickModel(NamedTuple):
    name: str
    cause: str
    blame: list[str]  # empty if any parameter will do
    model: Source
    settings: dict[str, object]
    draws: int

    def spec(self, **settings: object) -> RunSpec:
        """With no map, which would cure the funnels before they could be named."""
        return RunSpec.of(model=self.model, straighten=False, **(settings | self.settings))

    def is_named_by(self, diagnosis: Diagnosis) -> bool:
        if not diagnosis or diagnosis[0].cause != self.cause:
            return False
        first = (*diagnosis[0].parameters, "")[0]
        return not self.blame or first in self.blame or first.partition("[")[0] in self.blame


def sick_models(batch: str) -> dict[str, SickModel]:
    text, found = Path(__file__).with_name(f"{batch}.toml").read_text(encoding="utf-8"), {}
    for name, entry in tomllib.loads(text).items():
        if "stan" in entry:
            model = Source.read(f"{name}.stan", text=entry["stan"])
        else:
            model = Source.read(f"{name}.py", text=_PRELUDE + entry["python"])
        rest = entry.get("settings", {}), entry.get("draws", 1000)
        found[name] = SickModel(name, entry["cause"], entry.get("blame", []), model, *rest)
    return found
