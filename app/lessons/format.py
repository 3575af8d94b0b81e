"""A lesson as data: pages that each set a scene, ask for a prediction, run, and explain."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from app.lessons.checks import QUANTITIES
from app.scenes.format import Count, PaceName, Scene, Versioned
from samplers.formatting import figure
from samplers.settings import Settings, known_name

MOST_CHOICES, MOST_CHECKS = 4, 6


def _reflow(text: str) -> str:
    """A blank line ends a paragraph; any other line break is a space."""
    if not text.strip():
        raise ValueError("should not be empty")
    return "\n".join(" ".join(part.split()) for part in re.split(r"\n\s*\n", text.strip()))


def _rising(interval: tuple[float, float]) -> tuple[float, float]:
    if interval[0] >= interval[1]:
        raise ValueError("should rise from its first number to its second")
    return interval


Line = Annotated[str, Field(max_length=200), AfterValidator(_reflow)]
Prose = Annotated[str, Field(max_length=2000), AfterValidator(_reflow)]
Interval = Annotated[tuple[float, float], AfterValidator(_rising)]


class Check(Settings):
    """One thing that a page's text asserts: a measured quantity lies in a range."""

    label: Line
    quantity: Annotated[str, AfterValidator(lambda name: known_name(name, QUANTITIES))]
    parameter: Count = 0
    within: Interval | None = None
    to: Interval | None = None
    least: float | None = None
    most: float | None = None

    @model_validator(mode="after")
    def _can_be_checked(self) -> Self:
        if self.least is None and self.most is None:
            raise ValueError("give least, most or both")
        if self.least is not None and self.most is not None and self.least > self.most:
            raise ValueError("least should not be above most")
        for name in ("within", "to"):
            is_needed = name in QUANTITIES[self.quantity].needs
            if is_needed == (getattr(self, name) is None):
                raise ValueError(f"{self.quantity} {'needs' if is_needed else 'takes no'} {name}")
        return self

    def holds(self, value: float) -> bool:
        """An undefined value fails every check."""
        return (self.least is None or value >= self.least) and (
            self.most is None or value <= self.most
        )

    def shown(self, value: float) -> str:
        if QUANTITIES[self.quantity].is_share:
            return figure(100 * value) + "%"
        if self.quantity in ("divergences", "moves"):
            return figure(int(value))
        return figure(value, 4 if self.quantity == "r-hat" else 3)

    @property
    def expected(self) -> str:
        scale, unit = (100, "%") if QUANTITIES[self.quantity].is_share else (1, "")
        least, most = (
            None if bound is None else f"{scale * bound:,g}{unit}".replace("-", "−")
            for bound in (self.least, self.most)
        )
        if least and most:
            return least if least == most else f"{least} to {most}"
        return f"at least {least}" if least else f"at most {most}"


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
        return [self.scene.run.warmup_draws + stretch.draws for stretch in self.play]

    @model_validator(mode="after")
    def _fits_its_scene(self) -> Self:
        run, stops = self.scene.run, self.stops
        if self.answer > len(self.choices):
            raise ValueError(f"answer should be from 1 to {len(self.choices)}")
        if stops != sorted(set(stops)) or stops[0] <= self.scene.cursor.done:
            raise ValueError("play's draws should rise, from beyond the scene's position")
        run.check_draws(self.play[-1].draws)
        for number, check in enumerate(self.checks):
            if check.parameter >= (run.dim or 2):
                raise ValueError(f"checks.{number}.parameter should be below {run.dim or 2}")
            if getattr(run, QUANTITIES[check.quantity].setting) is None:
                raise ValueError(f"checks.{number}.quantity does not apply to {run.sampler}")
        return self


class Lesson(Versioned):
    title: Line
    pages: tuple[Page, ...] = Field(min_length=1, max_length=30)
