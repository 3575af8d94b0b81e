"""A population's stages in words and pictures, with one particle's ancestry."""

import numpy as np

from samplers.canvas import FORCE, GOOD, INK, MUTED, PATH, Canvas
from samplers.core.records import Array, Event
from samplers.core.reference import described
from samplers.core.weights import kish, log_mean, relative, weighted_dots
from samplers.formatting import counted, figure, logarithm
from samplers.markup import listing, say
from samplers.recording import Frame, Recording
from samplers.smc import Staging
from samplers.smc.detail import StagesDetail, surviving
from samplers.story import Detail, Narration, Projection, Story

_DRAWN, _LINES = 2000, 60  # the most particles, and the most moves
_DOT = 3.0  # pixels, for a particle of average weight


class SmcStory(Story):
    pseudocode = listing(
        ("start", "draw $N$ particles from $g$;  $β ← 0$"),
        ("loop", r"until $β = 1$, with $V = \log(f/g)$"),
        ("reweight", r"   $w ← \exp(Δβ\, V)$; $Δβ$ leaves an ESS of $N/2$"),
        ("evidence", r"   $β ← β + Δβ$;  $\hat{Z} ← \hat{Z} · \mathrm{mean}(w)$"),
        ("resample", "   copy each in proportion to $w$"),
        ("move", r"   move each by Metropolis on $g \exp(βV)$"),
        ("finish", r"return the particles, each of weight $\hat{Z}$"),
    )
    legend = (("● particle, by weight", FORCE), ("● dies", MUTED), ("━ ancestry", PATH))
    stages = (Staging.REWEIGHT,)

    @property
    def remark(self) -> str:
        return described(self.model, self.tuning.reference_sd)

    def narrate(self, frame: Frame, split: bool) -> Narration:
        path, number = frame.recording.path, int(frame.event["other"])
        population = path.population
        stage, size = population.stages[number], population.size
        logs, forebear = stage.step * stage.potentials, path.rows[number]
        if frame.kind == Event.START:
            text = "Draw %s particles from $g$. We follow the one at $%s$, this draw's forebear."
            return Narration(say(text, f"{size:,}", self.quote(path.position[0])), ("start",))
        if frame.kind == Staging.REWEIGHT:
            weights = relative(logs)
            before = population.stages[number - 1].log_evidence if number else 0.0
            text = say(
                r"Raise $β$ by $Δβ = %s$ to $%s$. The weights are then worth %s of the %s "
                r"particles; ours is $%s$ times the mean. $\log \mathrm{mean}(w) = %s$ takes "
                r"$\log \hat{Z}$ from $%s$ to $%s$.",
                *map(figure, (stage.step, stage.beta, kish(weights), size)),
                figure(weights[forebear] / weights.mean()),
                *map(logarithm, (log_mean(logs), before, stage.log_evidence)),
            )
            return Narration(text, ("loop", "reweight", "evidence"))
        if frame.kind == Staging.RESAMPLE:
            copies = np.bincount(stage.parents, minlength=size)
            text = (
                f"Resample: {(copies == 0).sum():,} particles die, and {(copies > 1).sum():,} are "
                f"copied. Ours becomes {counted(int(copies[forebear]), 'particle')}. Of the first "
                f"{size:,}, {surviving(population)[number]:,} still have descendants."
            )
            return Narration(text, ("resample",))
        if frame.kind == Staging.MOVE:
            text = say(
                "Each particle takes %s at $β = %s$, which parts the copies. %s are accepted. Ours "
                "ends at $%s$.",
                counted(population.moves, "Metropolis step"),
                figure(stage.beta),
                f"{stage.acceptance:.0%}",
                self.quote(path.position[number + 1]),
            )
            return Narration(text, ("move",))
        meaning = say(r"which estimates $\log \int f$")
        if np.isnan(frame.recording.draw.log_evidence):
            meaning = "which is not the evidence, since this model drops constants"
        text = say(
            "After %s the population follows $f$. This draw is its particle at $%s$. It has "
            r"$\log \hat{Z} = %s$, %s.",
            counted(number + 1, "stage"),
            self.quote(frame.recording.position),
            logarithm(stage.log_evidence),
            meaning,
        )
        return Narration(text, ("finish",))

    def headline(self, frame: Frame) -> str:
        count = len(frame.recording.path.population.stages)
        if frame.kind in (Event.START, Event.FINISH):
            return f"β = 1, after {counted(count, 'stage')}" if frame.finished else "Drawn from g"
        return f"Stage {frame.event['other'] + 1} of {count}: {Staging(frame.kind).name.lower()}"

    def draw_on_density(self, frame: Frame, canvas: Canvas, projection: Projection) -> None:
        path, number = frame.recording.path, int(frame.event["other"])
        population = path.population
        stage, ink = population.stages[number], FORCE.faded(0.45)
        entered = population.stages[number - 1].points if number else population.first
        if frame.kind in (Staging.MOVE, Event.FINISH):
            points = projection.points(stage.points[:: 1 + (population.size - 1) // _DRAWN])
            if frame.kind == Staging.MOVE:
                some = slice(None, None, 1 + population.size // _LINES)
                starts, ends = entered[stage.parents[some]], stage.points[some]
                canvas.segments(
                    projection.points(starts), projection.points(ends), FORCE.faded(0.3), 1.0
                )
            canvas.dots(points, ink, _DOT)
        else:
            points, weights = projection.points(entered[:_DRAWN]), np.ones(population.size)
            if frame.kind == Staging.REWEIGHT:
                weights = relative(stage.step * stage.potentials)
            elif frame.kind == Staging.RESAMPLE:
                weights = np.bincount(stage.parents, minlength=population.size).astype(float)
                canvas.dots(points[weights[:_DRAWN] == 0], MUTED.faded(0.6), 2.4)
            size, weights = _DOT * np.sqrt(weights.max() / weights.mean()), weights / weights.max()
            alive = weights[:_DRAWN] > (0 if frame.kind == Staging.RESAMPLE else -1)
            weighted_dots(canvas, points[alive], weights[:_DRAWN][alive], ink, min(size, 16))
        line = projection.points(path.position[: frame.event["index"] + 1])
        canvas.line(line, PATH, 2.6)
        canvas.marks(line[1:], "dot", PATH, 9)
        canvas.marks(line[0], "square", INK, 10)
        canvas.marks(line[-1], *(("star", GOOD, 20) if frame.finished else ("ring", PATH, 20)))

    def landmarks(self, recording: Recording, projection: Projection) -> Array:
        return projection.points(recording.path.position)

    def detail(self, frame: Frame) -> Detail:
        return StagesDetail(frame)
