"""The panels' names and their layouts, which are written as nested lists.

A string names panels that share a place as tabs. The outer list runs across, the lists inside it
run down, and so on by turns. A list may open with a number, its share of the room.
"""

from collections.abc import Collection, Sequence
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
    "cure": "Cure",
}
SIDE, SIDE_SHARE = "settings lesson", 16  # in a preset, it is folded away until it is called
_DEEPEST = 16
_USUAL_SHARE = 50
_LESSON_SHARE, _PROJECTED_SHARE, _STEP_SHARE, _TITLE_SHARE = 28, 31, 34, 8  # of 100
_SOURCE_SHARE, _ASKING_SHARE = 48, 49  # of the width for a program's lines; of their column


class Split(NamedTuple):
    across: bool
    parts: tuple[tuple[float, "Layout"], ...]  # each with its share of the room


Layout = Split | str  # a string names panels that share a place, as tabs


def row(*parts: tuple[float, Layout]) -> Split:
    return Split(True, parts)


def column(*parts: tuple[float, Layout]) -> Split:
    return Split(False, parts)


class Box(NamedTuple):
    tabs: str
    x: tuple[int, int]
    y: tuple[int, int]


def panels_in(layout: Layout) -> list[str]:
    if isinstance(layout, str):
        return layout.split()
    return [name for _, part in layout.parts for name in panels_in(part)]


def from_lists(place: object) -> Layout:
    layout = _read(place, 0)[1]
    names = panels_in(layout)
    for name in names:
        if name not in PANELS:
            raise ValueError(f"unknown panel {name!r:.60}; choose from {', '.join(PANELS)}")
        if names.count(name) > 1:
            raise ValueError(f"{name} has more than one place")
    return layout


def _read(place: object, depth: int) -> tuple[float, Layout]:
    if isinstance(place, str) and place.split():
        return _USUAL_SHARE, place
    if not isinstance(place, list) or not place or depth > _DEEPEST:
        raise ValueError(f"a place should be panels' names or a list of places, not {place!r:.60}")
    has_share = type(place[0]) in (int, float) and len(place) > 1
    share = place[0] if has_share else _USUAL_SHARE
    if not 1 <= share <= 100:
        raise ValueError(f"a share should be from 1 to 100, not {share!r:.60}")
    parts = tuple(_read(part, depth + 1) for part in place[has_share:])
    return share, parts[0][1] if len(parts) == 1 else Split(depth % 2 == 0, parts)


def lists_of(boxes: Sequence[Box], across: bool = True) -> list[object]:
    """Docks tile the window by straight cuts, so cutting along every gap recovers their tree."""
    if len(boxes) == 1:
        return [boxes[0].tabs]
    groups = _cut(boxes, across)
    if len(groups) == 1 and len(_cut(boxes, not across)) == 1:  # in a window too small for them
        return [" ".join(box.tabs for box in boxes)]
    sizes = [_extent(group, across) for group in groups]
    return [
        [max(round(100 * size / sum(sizes)), 1), *lists_of(group, not across)]
        for size, group in zip(sizes, groups, strict=True)
    ]


def _span(box: Box, across: bool) -> tuple[int, int]:
    return box.x if across else box.y


def _extent(boxes: Sequence[Box], across: bool) -> int:
    ends = [end for box in boxes for end in _span(box, across)]
    return max(max(ends) - min(ends), 1)


def _cut(boxes: Sequence[Box], across: bool) -> list[list[Box]]:
    groups: list[list[Box]] = []
    for box in sorted(boxes, key=lambda box: _span(box, across)):
        if not groups or _span(box, across)[0] >= max(_span(b, across)[1] for b in groups[-1]):
            groups.append([])
        groups[-1].append(box)
    return groups


def beside_lesson(layout: Layout, is_projected: bool = False, takes_turns: bool = False) -> Layout:
    """The same panels, to the right of a column that is wide enough to read a lesson in. The
    narration runs under all the pictures, unless it `takes_turns` with the lesson's words."""
    side: Layout = "lesson settings"
    rest = without(layout, ("settings", "lesson")) or "density"
    if stands_alone(rest, "step") and (pictures := without(rest, ["step"])):
        rest = column((100 - _STEP_SHARE, pictures), (_STEP_SHARE, "step"))
        if takes_turns:
            side, rest = column((_TITLE_SHARE, side), (100 - _TITLE_SHARE, "step")), pictures
    share = _PROJECTED_SHARE if is_projected else _LESSON_SHARE
    return row((share, side), (100 - share, rest))


def beside_source(layout: Layout) -> Layout:
    """A program's lines are long, and a question may be about them. They stand under the lesson's
    words, in a wider column, and the pictures keep the whole height."""
    pictures = without(layout, ("settings", "lesson", "step")) or "density"
    side = column((_ASKING_SHARE, "lesson settings"), (100 - _ASKING_SHARE, "step"))
    return row((_SOURCE_SHARE, side), (100 - _SOURCE_SHARE, pictures))


def stands_alone(layout: Layout, name: str) -> bool:
    if isinstance(layout, str):
        return layout == name
    return any(stands_alone(part, name) for _, part in layout.parts)


def without(layout: Layout, names: Collection[str]) -> Layout:
    if isinstance(layout, str):
        return " ".join(name for name in layout.split() if name not in names)
    parts = tuple((share, left) for share, part in layout.parts if (left := without(part, names)))
    return Split(layout.across, parts) if len(parts) > 1 else parts[0][1] if parts else ""


_OF_DRAWS = "density pairs intervals evidence energy warmup"
_OF_CHAINS = "tree trace autocorrelation ess rank truth"
_OF_MIXING = "rank autocorrelation ess energy truth warmup"
_PRESETS = {
    "overview": [
        [43, "density pairs intervals"],
        [57, [58, [60, "tree model"], [40, "robot"]], [42, "trace step truth metrics warnings"]],
    ],
    "teach": [[52, "density pairs"], [48, [54, "tree trace truth model"], [46, "step"]]],
    "diagnose": [
        [38, [62, "density pairs intervals tree model"], [38, "warnings step"]],
        [62, [40, "trace"], [38, _OF_MIXING], [22, "metrics"]],
    ],
    "robot": [[44, [62, "density pairs"], [38, "trace metrics warnings"]], [56, "robot model"]],
    "model": [
        [33, [66, "model"], [34, "metrics warnings"]],
        [67, [72, [54, "density"], [46, "pairs intervals tree trace rank energy"]], [28, "step"]],
    ],
}
PRESETS: dict[str, Layout] = {
    name: row((SIDE_SHARE, SIDE), (100 - SIDE_SHARE, from_lists(lists)))
    for name, lists in _PRESETS.items()
}
CURE = from_lists([[30, "model warnings"], [70, "cure"]])
FIT = from_lists(
    [[28, "warnings", "model"], [72, [72, _OF_DRAWS, _OF_CHAINS], [28, "step metrics"]]]
)
