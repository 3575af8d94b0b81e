"""The panels' names, and the layout presets as plain data."""

from typing import NamedTuple

PANELS = {
    "settings": "Settings",
    "lesson": "Lesson",
    "model": "Model",
    "density": "Density",
    "pairs": "Pairs",
    "step": "Step by step",
    "tree": "Trajectory",
    "robot": "Robot",
    "trace": "Trace",
    "autocorrelation": "Autocorrelation",
    "ess": "ESS",
    "rank": "Ranks",
    "energy": "Energy",
    "warmup": "Warm-up",
    "truth": "Truth",
    "metrics": "Metrics",
    "warnings": "Findings",
    "evidence": "Evidence",
}


class Split(NamedTuple):
    across: bool
    parts: tuple[tuple[float, "Layout"], ...]  # each with its share of the room


Layout = Split | str  # a string names panels that share a place, as tabs


def row(*parts: tuple[float, Layout]) -> Split:
    return Split(True, parts)


def column(*parts: tuple[float, Layout]) -> Split:
    return Split(False, parts)


_SIDE = "settings lesson"
_PLOTS = "trace autocorrelation ess rank energy warmup truth"

FIT = row(
    (28, "warnings"),
    (38, column((74, "density pairs evidence"), (26, "step"))),
    (34, column((42, _PLOTS), (34, "tree"), (24, "metrics"))),
)
PRESETS: dict[str, Layout] = {
    "overview": row(
        (15, _SIDE),
        (48, column((56, "density pairs"), (17, "step"), (27, _PLOTS))),
        (37, column((45, "tree model"), (35, "robot"), (20, "metrics warnings"))),
    ),
    "teach": row(
        (15, _SIDE),
        (43, "density pairs"),
        (42, column((62, "tree trace truth model"), (38, "step"))),
    ),
    "diagnose": row(
        (15, _SIDE),
        (43, column((56, "density pairs tree model"), (20, "warnings step"), (24, "metrics"))),
        (42, column((34, "trace"), (34, "truth warmup"), (32, "rank autocorrelation ess energy"))),
    ),
    "robot": row(
        (15, _SIDE),
        (38, column((72, "density pairs"), (28, "trace metrics warnings"))),
        (47, "robot model"),
    ),
    "model": row(
        (31, column((66, "model settings lesson"), (34, "metrics warnings"))),
        (38, column((72, "density"), (28, "step"))),
        (31, column((56, "pairs trace rank energy"), (44, "tree"))),
    ),
}
