"""The density with draws upon it, as the density panel and each lane of a race show it."""

import weakref
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from app.panels.density import ground
from app.panels.density.plot import MARGINS, DensityPlot
from app.panels.drawing.canvas import Sketch
from app.state.density import histogram
from app.state.density.heights import Heights, survey
from app.state.density.projection import Limits, Projection, is_drawable
from app.state.job_cache import JobCache
from app.state.jobs import Jobs
from app.theme import theme
from samplers.canvas import BAD, Canvas
from sim.draws import Draws
from sim.targets.truth import Marginal, Truth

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
    through: bytes = b""  # the point that a slice goes through; by default, the chain's newest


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
        self.seen: dict[str, object] = {}
        self._fitted: dict[bool, Limits] = {}  # for each space

    def is_new(self, name: str, *state: object) -> bool:
        old, self.seen[name] = self.seen.get(name), (theme.key, state)
        return old != self.seen[name]

    def usual_limits(self, draws: Draws, sight: Sight) -> Limits:
        """Without a view of the target's own, they are fitted anew as the draws double."""
        projection, kept = sight.projection, sight.shown - draws.warmup
        version = (kept > 0, (kept if kept > 0 else sight.shown).bit_length())
        if projection.limits is None and self.is_new(
            f"fit {projection.sampled}", weakref.ref(draws), projection, version
        ):
            self._fitted[projection.sampled] = projection.fitted(draws, sight.shown)
        return projection.limits or self._fitted[projection.sampled]

    def gather(
        self,
        draws: Draws,
        run: "Run | None",
        sight: Sight,
        wanted: Limits | None,
        truth: Truth | None = None,
    ) -> Layers:
        """Point the axes at the limits `wanted`, and have jobs work out what they then show.
        `truth` is for draws without a run: a run knows its own, in either space."""
        projection, shown, done, chain, _, hurry, _ = sight
        usual = self.usual_limits(draws, sight)
        x, y = wanted if wanted and is_drawable(wanted) else usual
        if self.is_new("limits", (x, y)):
            width, height = (high - low for low, high in usual)
            is_square = max(width / height, height / width) < _SQUARE_ENOUGH
            self.box.setAspectLocked(is_square and not projection.is_line)
            self.box.setMouseEnabled(True, not projection.is_line)
            self.box.setRange(xRange=x, yRange=y, padding=0)
        limits = self.axes.x, self.axes.y
        limits = limits if is_drawable(limits) else (x, y)  # too vast a range collapses the axes
        own, space = (weakref.ref(draws), projection), draws.space(projection.sampled)

        def get(
            name: str, version: object, compute: Callable[..., Any], scope: object = own
        ) -> Any:
            return self._cache.get(f"{self._name} {name}", scope, version, compute, hurry)

        divergences = leftovers = None
        heights = self.surveyed("heights", run, sight, limits) if run else None
        cells = histogram.cells_for(self.width() / theme.scale, self.height() / theme.scale)
        count = partial(histogram.accumulate, space, projection, limits, shown, cells=cells)
        history = get("history", (limits, shown, cells), count)
        if run:
            truth = get("truth", 0, lambda *_: space.truth, projection)
        exact = [truth.of(index) if truth else None for index in dict.fromkeys(projection.pair)]
        if any(map(draws.divergences, range(draws.chains))):
            marked = partial(histogram.marked_divergences, space, projection, shown)
            divergences = get("divergences", shown, lambda *_: marked())
        if run and run.story.recalls:
            recalled = partial(histogram.leftovers, run, projection, chain, done)
            leftovers = get("leftovers", (chain, done), lambda *_: recalled())
        return Layers(sight, heights, history, exact, divergences, leftovers)

    def surveyed(self, name: str, run: "Run", sight: Sight, limits: Limits) -> Heights | None:
        projection, layer, story, through = sight.projection, sight.layer, run.story, sight.through
        if not run.length:  # the model has yet to show that it returns
            return None
        if not (projection.is_slice and (through or sight.done)):
            through = run.starts[0].tobytes()
        elif not through:
            through = run.positions(sight.chain, sight.done - 1, sight.done, True).tobytes()
        work = partial(survey, projection, layer, limits, story, np.frombuffer(through))
        scope, version = (projection, layer, story.remark), (limits, through)
        return self._cache.get(f"{self._name} {name}", scope, version, work, sight.hurry)

    def show_layers(
        self,
        draws: Draws,
        run: "Run | None",
        layers: Layers,
        over: Callable[[Sketch], None] = lambda _: None,
        is_explaining: bool = False,
        has_marginals: bool = True,
    ) -> None:
        """The draws recede while a transition, which `over` paints, is being explained."""
        sight, heights, history, exact, divergences, leftovers = layers
        if self.is_new("heights", heights):
            self.heights.show_with(partial(ground.paint_heights, heights) if heights else None)
        projection, is_markov = sight.projection, run is None or run.spec.tuning.is_markov
        self.margins = (3, 6, 15, 3) if projection.is_line or not has_marginals else MARGINS
        self.history.setOpacity(ground.RECEDED if is_explaining else 1.0)
        if self.is_new("history", history, exact, projection.is_line and heights, has_marginals):
            marginals = exact if has_marginals else []
            painter = partial(ground.paint_history, history, marginals) if history else None
            if history and projection.is_line:
                painter = partial(ground.paint_bars, history, heights)
            self.history.show_with(painter)
        space, starts = draws.space(projection.sampled), run.starts if run and run.length else None
        is_own = run is None or run is draws  # new paths from a fit's draw leave no trail
        trails = histogram.trails(space, projection, sight.done, starts) if is_own else []

        def paint(sketch: Sketch) -> None:
            is_path = is_markov and space.walkers == 1
            ground.paint_draws(sketch, trails, is_path, dimmed=is_explaining)
            if divergences and is_explaining:  # out of the way of the path in hand
                sketch.dots(divergences.points, BAD.faded(0.3), 3)
            elif divergences:
                sketch.marks(divergences.points, "triangle", BAD, 9)
            if leftovers:
                sketch.painter.setOpacity(2 * ground.RECEDED if is_explaining else 1.0)
                leftovers(sketch)
                sketch.painter.setOpacity(1.0)
            ground.paint_heads(sketch, trails, small=is_explaining)
            over(sketch)
            label = heights.label if heights else ""  # one parameter's draws lie along the foot
            ground.paint_caption(sketch, label, projection.space, on_top=projection.is_line)

        self.name_axes(*projection.names(draws))
        self.show_with(paint)

    def show_run(self, run: "Run", shown: int, playing: bool) -> bool:
        """Call it at every frame. It says whether anything changed."""
        projection = Projection.of(run.target, (0, min(1, len(run.names) - 1)), False)
        layers = self.gather(run, run, Sight(projection, shown, shown, hurry=not playing), None)
        if changed := self.is_new("all", weakref.ref(run), layers):
            self.show_layers(run, run, layers)
        return changed
