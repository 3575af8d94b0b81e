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
    "intervals": "Intervals",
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


SIDE, SIDE_SHARE = "settings lesson", 16  # in a preset, it is folded away until it is called
_OF_DRAWS = "density pairs intervals evidence energy warmup"
_OF_CHAINS = "tree trace autocorrelation ess rank truth"


def _beside_side(layout: Layout) -> Split:
    return row((SIDE_SHARE, SIDE), (100 - SIDE_SHARE, layout))


FIT = row(
    (28, "warnings"),
    (
        72,
        column((72, row((50, _OF_DRAWS), (50, _OF_CHAINS))), (28, "step metrics")),
    ),
)
_PRESETS = {
    "overview": row(
        (43, "density pairs intervals"),
        (
            57,
            column(
                (58, row((60, "tree model"), (40, "robot"))),
                (42, "trace step truth metrics warnings"),
            ),
        ),
    ),
    "teach": column((66, row((48, "density pairs"), (52, "tree trace truth model"))), (34, "step")),
    "diagnose": row(
        (38, column((62, "density pairs intervals tree model"), (38, "warnings step"))),
        (
            62,
            column(
                (40, "trace"),
                (38, "rank autocorrelation ess energy truth warmup"),
                (22, "metrics"),
            ),
        ),
    ),
    "robot": row(
        (44, column((62, "density pairs"), (38, "trace metrics warnings"))), (56, "robot model")
    ),
    "model": row(
        (33, column((66, "model"), (34, "metrics warnings"))),
        (
            67,
            column(
                (72, row((54, "density"), (46, "pairs intervals tree trace rank energy"))),
                (28, "step"),
            ),
        ),
    ),
}
PRESETS: dict[str, Layout] = {name: _beside_side(layout) for name, layout in _PRESETS.items()}
