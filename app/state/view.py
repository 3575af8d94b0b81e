"""How a run is looked at. None of it changes a draw."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, field_validator

from samplers.settings import Settings

Index = Annotated[int, Field(ge=0)]
MOST_PAIRED = 6
Range = tuple[float, float]


def _rising(interval: Range) -> Range:
    if interval[0] >= interval[1]:
        raise ValueError("should rise from its first number to its second")
    return interval


Interval = Annotated[Range, AfterValidator(_rising)]


class Strip(Settings):
    """A named range of one reported parameter, shaded on the density."""

    label: str = Field(max_length=40)
    within: Interval
    parameter: Index = 0


class View(Settings):
    pair: tuple[Index, Index] = (0, 1)  # the parameters on the density's axes, from 0
    layer: Literal["posterior", "likelihood", "prior"] = "posterior"
    limits: tuple[Range, Range] | None = None  # of the density's axes; None fits the target
    follow_path: bool = True  # zoom to each transition as it is stepped through
    show_warmup: bool = False
    split_steps: bool = False
    # None is the reported space, but for a transition that is being stepped through.
    space: Literal["reported", "sampled", "both"] | None = None
    strips: tuple[Strip, ...] = Field((), max_length=6)
    # The parameters of the Pairs panel, and those on a log scale. None lets it choose.
    pairs: tuple[Index, ...] | None = Field(None, min_length=2, max_length=MOST_PAIRED)
    log_scale: tuple[Index, ...] | None = Field(None, max_length=100)

    @field_validator("pair")
    @classmethod
    def _two_parameters(cls, pair: tuple[int, int]) -> tuple[int, int]:
        if pair[0] == pair[1]:
            raise ValueError("should be two different parameters")
        return pair

    @field_validator("limits")
    @classmethod
    def _rising(cls, limits: tuple[Range, Range] | None) -> tuple[Range, Range] | None:
        if limits and not all(-1e100 < low < high < 1e100 for low, high in limits):
            raise ValueError("each range should rise from its first number to its second")
        return limits

    def for_other_parameters(self) -> "View":
        return self.changed(limits=None, pair=(0, 1), pairs=None, log_scale=None, strips=())

    def changed(self, **changes: object) -> "View":
        return View.of(**(self.model_dump() | changes))
