"""A lesson as data: pages that each set a scene, ask for a prediction, run, and explain."""

import copy
from contextlib import suppress
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from app.lessons.checks import QUANTITIES, Check, reflow
from app.scenes.format import Count, PaceName, Scene, Versioned
from samplers.settings import Settings, known_name

MOST_CHOICES, MOST_CHECKS = 4, 6


Line = Annotated[str, Field(max_length=200), AfterValidator(reflow)]
Prose = Annotated[str, Field(max_length=2000), AfterValidator(reflow)]


class Stretch(Settings):
    """Play at this pace until each chain has so many kept draws."""

    draws: Count
    pace: PaceName = "1000 draws/s"


class Page(Settings):
    title: Line
    text: Prose
    question: Prose
    choices: tuple[Line, ...] = Field(min_length=2, max_length=MOST_CHOICES)
    answer: int = Field(ge=1)  # counts from 1, as the keys that choose do
    explanation: Prose
    scene: Scene
    play: tuple[Stretch, ...] = Field(min_length=1, max_length=5)
    checks: tuple[Check, ...] = Field((), max_length=MOST_CHECKS)

    @property
    def stops(self) -> list[int]:
        """The iteration at which each stretch ends."""
        return [self.scene.run.tuning.warmup_draws + stretch.draws for stretch in self.play]

    @model_validator(mode="after")
    def _fits_its_scene(self) -> Self:
        run, stops = self.scene.run, self.stops
        if self.answer > len(self.choices):
            raise ValueError(f"answer should be from 1 to {len(self.choices)}")
        if stops != sorted(set(stops)) or stops[0] <= self.scene.cursor.done:
            raise ValueError("play's draws should rise, from beyond the scene's position")
        run.check_draws(self.play[-1].draws)
        for number, check in enumerate(self.checks):
            if run.dimensions and check.parameter >= run.dimensions:
                raise ValueError(f"checks.{number}.parameter should be below {run.dimensions}")
            if not QUANTITIES[check.quantity].applies_to(run.tuning):
                raise ValueError(f"checks.{number}.quantity does not apply to {run.sampler}")
        return self


class Lesson(Versioned):
    title: Line
    pages: tuple[Page, ...] = Field(min_length=1, max_length=30)

    @model_validator(mode="before")
    @classmethod
    def _named_models(cls, values: Any) -> Any:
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
