"""A page for each submission, made from its own grade alone."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent

from app import gains
from app.export.pages.pictures import out_of_sight, picture_of
from app.export.pages.writer import Picture, page, write_page
from app.export.picture import offscreen_application
from app.panels.drawing.canvas import Sketch
from app.panels.drawing.plot import Plot
from app.theme import faded, theme
from samplers.canvas import DASHED, pairs, span_of
from sim.grading.comparison import Comparison, Histograms

if TYPE_CHECKING:
    from sim.grading.grade import Grade


def write_feedback(path: Path, name: str, grade: "Grade") -> None:
    gains.follow(*grade.subject)
    write_page(path, page("feedback.html", title=name, grade=grade, pictures=pictures_of(grade)))


def pictures_of(grade: "Grade") -> list[Picture]:
    """Its draws against the truth; none if it made none."""
    if (found := grade.comparison) is None:
        return []
    offscreen_application()
    plot, pictures = Plot(), []
    try:
        out_of_sight(plot)
        for each in found.histograms:
            plot.name_axes(each.name, "density")
            top = max(min(each.own.max(), 3 * each.true.max()), each.true.max())
            plot.show_with(partial(_paint_histograms, each), span_of(each.edges), (0, 1.08 * top))
            words = f"A histogram of the sampler's draws of {each.name}, under the true one."
            pictures.append(picture_of(plot, words))
        if len(found.histograms) == 2:
            x, y = found.histograms
            plot.name_axes(x.name, y.name)
            for is_own in (True, False):
                plot.show_with(
                    partial(_paint_dots, found, is_own), span_of(x.edges), span_of(y.edges)
                )
                whose = "The sampler's draws" if is_own else "As many true draws"
                pictures.append(picture_of(plot, f"{whose} of {x.name} and {y.name}."))
    finally:
        plot.hide()
        plot.deleteLater()
        QCoreApplication.sendPostedEvents(plot, QEvent.Type.DeferredDelete)  # no event loop runs
    return pictures


def _paint_histograms(found: Histograms, sketch: Sketch) -> None:
    colours = theme.colours
    sketch.histogram(found.edges, found.own, faded(colours.accent, 0.55))
    middles = (found.edges[1:] + found.edges[:-1]) / 2
    sketch.line(pairs(middles, found.true), colours.ink, 1.6, DASHED)
    sketch.off_scale(middles[found.own > sketch.y[1]])
    sketch.legend([("■ your draws", colours.accent), ("╌ the truth", colours.ink)])


def _paint_dots(found: Comparison, is_own: bool, sketch: Sketch) -> None:
    colour = theme.colours.accent if is_own else theme.colours.ink
    sketch.dots(
        np.clip(found.own if is_own else found.true, -1e100, 1e100), faded(colour, 0.35), 3.4
    )
    sketch.legend([("● your draws" if is_own else "● true draws", colour)])
