"""What a page's pictures are to show, with the same in words. It knows no Qt."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from app.export.pages.writer import Picture
from app.state.evidence import Evidence
from app.state.forest import Forest
from samplers.formatting import counted, figure

SIZE = 440, 320  # on a phone it shrinks by a fifth, so its type can still be read
_TRACE_SIZE = 440, 200
_FOREST_FRAME, _FOREST_ROW, _FOREST_TALLEST = 70, 16, 720  # pixels
_MOST_TOLD = 12  # rows of a forest plot


class Drawing(NamedTuple):
    subject: Evidence | Forest
    words: str
    size: tuple[int, int] = SIZE


Paint = Callable[[Drawing], Picture]


def of_evidence(found: Evidence) -> Drawing:
    x, y = found.x.parameter, found.y.parameter
    if found.kind == "slopes":
        return Drawing(found, f"The {y} against the {x}. A correct gradient lies on the diagonal.")
    opening = {
        "pair": f"The draws of {y} against {x}",
        "trace": f"The trace of {y} in {counted(len(found.chains), 'chain')}",
        "path": f"{y} at each {x}",
    }
    said = [opening[found.kind]]
    if found.places:
        said.append("Triangles mark divergences")
    if found.band and found.band_label:
        said.append(f"Shaded: {found.band_label}")
    if found.path is not None:
        said.append(f"The line is {found.path_label}")
    return Drawing(found, ". ".join(said) + ".", _TRACE_SIZE if found.kind == "trace" else SIZE)


def of_forest(found: Forest) -> Drawing:
    count = len(found.labels)
    if count <= _MOST_TOLD:
        rows = "; ".join(f"{label} {found.words(at)}" for at, label in enumerate(found.labels))
    else:
        medians = found.quantiles[:, 1]
        least, most = (figure(float(it.reduce(medians))) for it in (np.fmin, np.fmax))
        rows = f"its {count:,} medians run from {least} to {most}"
    height = min(_FOREST_FRAME + _FOREST_ROW * max(count, 4), _FOREST_TALLEST)
    size = SIZE if found.is_sorted else (SIZE[0], height)
    return Drawing(found, f"The medians and 90% intervals of {found.name}: {rows}.", size)
