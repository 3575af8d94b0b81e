"""The density with draws upon it, as the density panel and each lane of a race show it."""

import weakref
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from app.panels.density import ground
from app.panels.density.plot import DensityPlot
from app.panels.drawing.canvas import Sketch
from app.state.density import histogram
from app.state.density.heights import Heights, survey
from app.state.density.projection import Limits, Projection, is_drawable
from app.state.job_cache import JobCache
from app.state.jobs import Jobs
from app.theme import theme
from samplers.canvas import BAD, Canvas
from sim.draws import Draws
from sim.targets.truth import Marginal

if TYPE_CHECKING:
    from sim.run import Run

_SQUARE_ENOUGH = 2.5  # views no more oblong than this keep true angles, which U-turns need


class Sight(NamedTuple):
    """What is to be seen of some draws."""

    projection: Projection
    shown: int  # the iterations counted
    done: int  # the iterations over, where the chains stand
    chain: int = 0  # the one followed
    layer: str = "posterior"
    hurry: bool = False


class Layers(NamedTuple):
    sight: Sight
    heights: Heights | None
    history: histogram.History | None
    exact: list[Marginal | None]  # for each axis
    divergences: histogram.Divergences | None
    leftovers: Callable[[Canvas], None] | None


class DensityPicture(DensityPlot):
    """`name` keeps its jobs apart from another picture's."""

    def __init__(self, jobs: Jobs, name: str, cache: JobCache | None = None) -> None:
        super().__init__()
        self._cache, self._name = cache or JobCache(jobs), name
        self.seen: dict[str, Any] = {}

    def is_new(self, name: str, *state: Any) -> bool:
        old, self.seen[name] = self.seen.get(name), (theme.key, state)
        return old != self.seen[name]

    def usual_limits(self, draws: Draws, sight: Sight) -> Limits:
        """Without a view of the target's own, they are fitted anew as the draws double."""
        projection, kept = sight.projection, sight.shown - draws.warmup
        version = (kept > 0, (kept if kept > 0 else sight.shown).bit_length())
        if projection.limits is None and self.is_new(
            "fit", weakref.ref(draws), projection, version
        ):
            self._fitted = projection.fitted(draws, sight.shown)
        return projection.limits or self._fitted

    def gather(
        self, draws: Draws, run: "Run | None", sight: Sight, wanted: Limits | None
    ) -> Layers:
        """Point the axes at the limits `wanted`, and have jobs work out what they then show."""
        projection, shown, done, chain, layer, hurry = sight
        usual = self.usual_limits(draws, sight)
        x, y = wanted if wanted and is_drawable(wanted) else usual
        if self.is_new("limits", (x, y)):
            width, height = (high - low for low, high in usual)
            is_square = max(width / height, height / width) < _SQUARE_ENOUGH
            self.box.setAspectLocked(is_square and projection.pair[0] != projection.pair[1])
            self.box.setRange(xRange=x, yRange=y, padding=0)
        limits, story = (self.axes.x, self.axes.y), run.story if run else None
        own, space = (weakref.ref(draws), projection), draws.space(projection.sampled)

        def get(name: str, version: Any, compute: Callable[..., Any], scope: Any = own) -> Any:
            return self._cache.get(f"{self._name} {name}", scope, version, compute, hurry)

        heights = divergences = leftovers = None
        if projection.has_heights:
            scope = (projection, layer, story and story.remark)
            heights = get(
                "heights",
                limits,
                lambda _, last: survey(projection, layer, limits, story, last),
                scope,
            )
        count = partial(histogram.accumulate, space, projection, limits, shown)
        history = get("history", (limits, shown), count)
        truth = get("truth", 0, lambda *_: space.truth, projection if run else own)
        exact = [truth and truth.of(index) for index in dict.fromkeys(projection.pair)]
        if any(map(draws.divergences, range(draws.chains))):
            marked = partial(histogram.marked_divergences, space, projection, shown)
            divergences = get("divergences", shown, lambda *_: marked())
        if run and run.story.recalls:
            recalled = partial(histogram.leftovers, run, projection, chain, done)
            leftovers = get("leftovers", (chain, done), lambda *_: recalled())
        return Layers(sight, heights, history, exact, divergences, leftovers)

    def show_layers(
        self,
        draws: Draws,
        run: "Run | None",
        layers: Layers,
        over: Callable[[Sketch], None] = lambda _: None,
        is_explaining: bool = False,
    ) -> None:
        """The draws recede while a transition, which `over` paints, is being explained."""
        sight, heights, history, exact, divergences, leftovers = layers
        if self.is_new("heights", heights):
            self.heights.show_with(partial(ground.paint_heights, heights) if heights else None)
        if self.is_new("history", history, exact):
            painter = partial(ground.paint_history, history, exact) if history else None
            self.history.show_with(painter)
        projection, is_markov = sight.projection, run is None or run.spec.tuning.is_markov
        space, starts = draws.space(projection.sampled), run.starts if run else None
        trails = histogram.trails(space, projection, sight.done, starts)

        def paint(sketch: Sketch) -> None:
            ground.paint_draws(sketch, trails, is_markov, dimmed=is_markov and is_explaining)
            if divergences:
                sketch.marks(divergences.points, "triangle", BAD, 9)
            if leftovers:
                leftovers(sketch)
            ground.paint_heads(sketch, trails, small=is_explaining)
            over(sketch)

        self.name_axes(*projection.names(draws))
        self.show_with(paint)

    def show_run(self, run: "Run", shown: int, playing: bool) -> bool:
        """Call it at every frame. It says whether anything changed."""
        projection = Projection(run.target, (0, min(1, len(run.names) - 1)), False)
        layers = self.gather(run, run, Sight(projection, shown, shown, hurry=not playing), None)
        if changed := self.is_new("all", weakref.ref(run), layers):
            self.show_layers(run, run, layers)
        return changed
