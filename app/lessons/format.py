"""A lesson as data: pages that each set a scene, and may ask, run, and explain."""

import copy
import re
from contextlib import suppress
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from app.lessons.checks import QUANTITIES, Check, reflow
from app.scenes.format import PACE_BY_NAME, Count, Scene, Versioned
from app.scenes.layouts import PRESETS, from_lists, panels_in, stands_alone
from samplers.markup import with_formulas
from samplers.settings import Settings, known_name
from samplers.story import Size

MOST_CHOICES, MOST_CHECKS = 4, 6
_BY_HAND = {f"by {size.value}": size for size in Size}
_ITEMS = {"pages": "page", "checks": "check", "choices": "choice", "play": "stretch"}

Line = Annotated[str, Field(max_length=200), AfterValidator(reflow)]
Prose = Annotated[str, Field(max_length=2000), AfterValidator(reflow)]


def counted_from_one(complaint: str) -> str:
    """A fault at "pages.0.checks.1.most" is at "page 1, check 2, most"."""
    place, colon, reason = complaint.partition(":")
    item = rf"\b({'|'.join(_ITEMS)})\.(\d+)(\.?)"
    place = re.sub(item, lambda at: f"{_ITEMS[at[1]]} {int(at[2]) + 1}{at[3] and ', '}", place)
    return place + colon + reason


def _pace(name: str) -> str:
    return known_name(name.replace(",", ""), [*PACE_BY_NAME, *_BY_HAND])


class Stretch(Settings):
    """Play at this pace, or step by hand, until each chain has so many kept draws."""

    draws: Count
    pace: Annotated[str, AfterValidator(_pace)] = "1000 draws/s"

    @property
    def step(self) -> Size | None:
        """How far each press goes, if it is stepped by hand."""
        return _BY_HAND.get(self.pace)


class Page(Settings):
    title: Line
    text: Prose
    question: Prose | None = None
    choices: tuple[Line, ...] = Field((), min_length=2, max_length=MOST_CHOICES)
    answer: int | None = Field(None, ge=1)  # counts from 1, as the keys that choose do
    explanation: Prose | None = None
    scene: Scene
    play: tuple[Stretch, ...] = Field((), max_length=5)
    checks: tuple[Check, ...] = Field((), max_length=MOST_CHECKS)

    @property
    def has_result(self) -> bool:
        """Whether anything is held back until it has been played."""
        return bool(self.choices or self.explanation or self.checks or self.tries_cure)

    @property
    def tries_cure(self) -> bool:
        """A page with the Cure panel shows its model's cure as part of its result."""
        docks = self.scene.layout.docks
        return docks is not None and "cure" in panels_in(from_lists(docks))

    @property
    def opens_covered(self) -> bool:
        """Whether what could betray its answer is hidden until it is run. A page that opens on a
        step, or on kept draws, means them to be seen."""
        scene = self.scene
        warmup = scene.run.tuning.warmup_draws * scene.run.sweep
        is_bare = scene.position.event is None and scene.reached <= warmup
        return bool(self.choices and self.play and is_bare)

    @property
    def can_take_turns(self) -> bool:
        """Whether its narration may stand where its words do: only while it is played, and if
        that holds no program's long lines."""
        docks, preset = self.scene.layout.docks, self.scene.layout.preset
        layout = from_lists(docks) if docks else PRESETS[preset or "teach"]
        return bool(self.play and not self.scene.run.code and stands_alone(layout, "step"))

    @property
    def stops(self) -> list[int]:
        return self.stops_of(self.scene.run.sweep)

    def stops_of(self, walkers: int) -> list[int]:
        """The iteration at which each stretch ends. An ensemble's draws are its sweeps."""
        return [(self.scene.run.tuning.warmup_draws + each.draws) * walkers for each in self.play]

    @model_validator(mode="after")
    def _fits_its_scene(self) -> Self:
        run, stops = self.scene.run, self.stops
        quiz = {"question": self.question, "choices": self.choices, "answer": self.answer}
        if (self.choices or self.answer) and not all(quiz.values()):
            missing = " and ".join(name for name, given in quiz.items() if not given)
            raise ValueError(f"a quiz has a question, choices and an answer; give its {missing}")
        if self.answer and self.answer > len(self.choices):
            raise ValueError(f"answer should be from 1 to {len(self.choices)}")
        if self.checks and not stops:
            raise ValueError("checks measure what was played, so they need play")
        if stops:
            if stops != sorted(set(stops)) or stops[0] <= self.scene.cursor.done:
                raise ValueError("play's draws should rise, from beyond the scene's position")
            run.check_draws(self.play[-1].draws)
        for number, check in enumerate(self.checks, start=1):
            if run.dimensions and check.parameter >= run.dimensions:
                raise ValueError(f"check {number}'s parameter should be below {run.dimensions}")
            if not QUANTITIES[check.quantity].applies_to(run.tuning):
                raise ValueError(f"check {number}'s quantity does not apply to {run.sampler}")
        return self


class Lesson(Versioned):
    title: Line
    pages: tuple[Page, ...] = Field(min_length=1, max_length=30)

    def marked(self, text: str) -> str:
        """From version 2, $…$ holds LaTeX. A lesson that gives no version is of version 1."""
        is_typeset = "version" in self.model_fields_set and self.version >= 2
        return with_formulas(text) if is_typeset else text

    @model_validator(mode="before")
    @classmethod
    def _named_models(cls, values: object) -> object:
        """Pages may share the models of a `models` table, by naming them in `scene.run.model`."""
        if not isinstance(values, dict) or not isinstance(values.get("models"), dict):
            return values
        values = copy.deepcopy(values)
        models, pages = values.pop("models"), values.get("pages")
        for page in pages if isinstance(pages, list) else ():
            with suppress(TypeError, KeyError):  # the page's own validation will say what is amiss
                run = page["scene"]["run"]
                if isinstance(run["model"], str):
                    run["model"] = models[known_name(run["model"], models)]
        return values
