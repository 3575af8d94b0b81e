"""A scene: all that it takes to come back to one step of one run, seen in the same way."""

from pathlib import PurePath
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from app.scenes.layouts import PANELS, PRESETS, from_lists
from app.state.cursor import Cursor
from app.state.player import PACES, WATCHABLE, Pace
from app.state.view import View
from samplers.errors import InputError
from samplers.recording import Phase
from samplers.settings import Settings, known_name
from sim.models.data import as_text
from sim.models.source import SUFFIXES, Source
from sim.spec import RunSpec

VERSION = 3
PACE_BY_NAME = {str(pace).replace(",", ""): pace for pace in PACES}

Count = Annotated[int, Field(ge=0)]
PanelName = Annotated[str, AfterValidator(lambda name: known_name(name, PANELS))]
PresetName = Annotated[str, AfterValidator(lambda name: known_name(name, PRESETS))]
PaceName = Annotated[
    str, AfterValidator(lambda name: known_name(name.replace(",", ""), PACE_BY_NAME))
]


class Versioned(Settings):
    version: int = Field(VERSION, ge=1, le=VERSION)

    @model_validator(mode="before")
    @classmethod
    def _not_newer(cls, values: object) -> object:
        """This comes first, because a newer file's other fields may mean nothing here."""
        version = values.get("version") if isinstance(values, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise ValueError(
                f"version: the file is version {version!r:.20}, from a newer Leapscope; this one "
                f"reads up to {VERSION}"
            )
        return values


class Position(Settings):
    """Everything counts from 0, and iterations include the warm-up."""

    reached: Count | None = None  # the iterations seen; by default, where a new run opens
    chain: Count = 0
    iteration: Count | None = None  # of the transition in hand; by default, the newest
    event: Count | None = None  # None once the transition is over
    phase: Literal["kick", "drift", "whole"] = "whole"
    stepping: bool | None = None  # by default, whether there is an event


class SceneLayout(Settings):
    """With neither `preset` nor `docks`, the panels stay where they are."""

    preset: PresetName | None = None
    docks: object = None  # as `app.scenes.layouts` reads it; it overrides the preset's
    front: tuple[PanelName, ...] = Field((), max_length=len(PANELS))
    floating: tuple[PanelName, ...] = Field((), max_length=len(PANELS))

    @field_validator("docks")
    @classmethod
    def _is_a_layout(cls, docks: object) -> object:
        if docks is not None:
            from_lists(docks)
        return docks


class Scene(Versioned):
    run: RunSpec
    position: Position = Field(default_factory=Position)
    pace: PaceName = str(WATCHABLE)
    view: View = Field(default_factory=View)
    pins: tuple[tuple[float, float], ...] = Field((), max_length=3)
    layout: SceneLayout = Field(default_factory=SceneLayout)
    draws_hash: str | None = Field(None, max_length=64)

    @field_validator("run", mode="before")
    @classmethod
    def _model_as_written(cls, run: object) -> object:
        """A model's language may go without saying, and its data may be a table."""
        if not (isinstance(run, dict) and isinstance(model := run.get("model"), dict)):
            return run
        if language := SUFFIXES.get(PurePath(str(model.get("file"))).suffix.lower()):
            model = {"language": language} | model
        if isinstance(table := model.get("data"), dict):
            model = model | {"data": as_text(table)}
        return run | {"model": model}

    @property
    def python(self) -> list[Source]:
        """The Python files that rerunning it would run."""
        return [each for each in [self.run.model] if each and each.language == "python"]

    @property
    def speed(self) -> Pace:
        return PACE_BY_NAME[self.pace.replace(",", "")]

    @property
    def cursor(self) -> Cursor:
        at = self.position
        iteration, event = at.iteration, at.event
        if iteration is None and at.reached:
            iteration = at.reached - 1
        elif iteration is None:
            iteration, event = self._opening, event or 0
        return Cursor(at.chain, iteration, event, Phase[at.phase.upper()])

    @property
    def reached(self) -> int:
        return max(self.position.reached or 0, self.cursor.done)

    @property
    def length(self) -> int:
        """The iterations that must be rerun, which are those that the hash covers."""
        return max(self.reached, self.cursor.iteration + 1)

    @property
    def _opening(self) -> int:
        is_from_start = self.position.reached == 0 or self.run.start is not None
        return 0 if is_from_start else self.run.tuning.warmup_draws * self.run.sweep

    @model_validator(mode="after")
    def _fits_its_run(self) -> Self:
        run, at, dim = self.run, self.position, self.run.dimensions
        limit, is_robot = run.draw_limit(), run.temperature is not None
        too_long = f"this run holds at most {limit:,} iterations per chain"
        faults = {
            f"run.warmup: {too_long}": run.tuning.warmup_draws >= limit,
            f"position.reached: {too_long}": (at.reached or 0) > limit,
            f"position.iteration: {too_long}": (at.iteration or 0) >= limit,
            f"position.chain: should be from 0 to {run.chains - 1}": at.chain >= run.chains,
            f"run.start: the target needs {dim} numbers": (
                dim and run.start is not None and len(run.start) != dim
            ),
            f"view.pair: parameters count from 0, and there are {dim}": (
                dim and max(self.view.pair) >= max(dim, 2)
            ),
            f"view.pairs: parameters count from 0, and there are {dim}": (
                dim and max(self.view.pairs or [0]) >= dim
            ),
            "pins: only a robot has gains to pin": self.pins and not is_robot,
        }
        for message, is_at_fault in faults.items():
            if is_at_fault:
                raise ValueError(message)
        if run.formula is not None:
            from sim.targets.formula.parser import parse  # its grammar takes a moment to load

            try:
                parse(run.formula)
            except InputError as error:
                raise ValueError(f"run.{error}") from None
        return self
