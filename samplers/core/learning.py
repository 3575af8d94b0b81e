"""What the warm-up of `auto` or `low-rank` has done so far, for whoever shows it."""

from typing import TYPE_CHECKING, NamedTuple

from samplers.core.records import Array, Metric

if TYPE_CHECKING:
    from samplers.dynamics.straightening.map import Straightening


class Search(NamedTuple):
    trail: Array  # from where the climb began to where sampling does
    steps: int
    rise: float  # in log density
    rivals: int  # the other starts that were tried
    has_left: bool  # its own start, for one of those
    evaluations: int


class Refit(NamedTuple):
    iteration: int  # the first that uses it
    metric: Metric
    points: int  # that it was fitted to
    misfit: float = 0.0  # how far from normal those are under it: their Fisher divergence
    straightening: "Straightening | None" = None  # the coordinates that the metric is for


class Extension(NamedTuple):
    """Extra iterations that came near the end of warm-up, and left no draws."""

    rounds: int
    iterations: int
    drifted: bool  # whether the log density was ever still moving; or else paths were long
    length: float  # the gradients in a path, before the latest round
    stiffness: list[Array] | None = None  # of paths in that round's last stages, once it is over


class Settled(NamedTuple):
    steered: float  # the step size that met the target acceptance
    step_size: float
    unevenness: float  # the stiffness of the stiffest paths, over that of the usual one
    enough_depth: int = 0  # at which a path stops though it has not turned, if any


class Learning(NamedTuple):
    search: Search | None = None
    refits: tuple[Refit, ...] = ()
    extension: Extension | None = None
    settled: Settled | None = None
