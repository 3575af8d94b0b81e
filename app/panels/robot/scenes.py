"""The pictures in the robot's own plane: the arm, the close-up of its tool point, and the fans."""

import math
from string import ascii_uppercase
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from app.panels.drawing.canvas import Sketch
from app.panels.robot.motion import COARSE, Fan, Motion
from app.panels.robot.stage import Stage
from app.theme import faded, theme
from samplers.canvas import DASHED, DOTTED, pairs
from samplers.core.records import Array
from samplers.formatting import counted, figure

if TYPE_CHECKING:
    from sim.targets.robots.plant import Plant

_CIRCLE = pairs(np.cos(np.linspace(0, math.tau, 97)), np.sin(np.linspace(0, math.tau, 97)))
_CLOSE_RADII = 7  # a path that strays further than this is followed by zooming out as it goes


class Shot(NamedTuple):
    """What the moving pictures show."""

    motion: Motion
    colour: str
    pinned: tuple[Motion, ...]
    step: int


def show_arm(stage: Stage, shot: Shot) -> None:
    motion, step, plant, colours = shot.motion, shot.step, shot.motion.plant, theme.colours

    def backdrop(sketch: Sketch) -> None:
        sketch.line(2 * plant.link * _CIRCLE, colours.border, _hairline(), DASHED)
        _reference(sketch, plant, _hairline())
        _pedestal(sketch, plant.link)

    def front(sketch: Sketch) -> None:
        hand = motion.hand[step]
        for letter, pin in zip(ascii_uppercase, shot.pinned, strict=False):
            sketch.line([(0, 0), pin.elbow[step], pin.hand[step]], faded(colours.muted, 0.3), 4)
            _tag(sketch, pin.hand[step], letter)
        _links(sketch, plant.link, motion.elbow[step], hand)
        sketch.line(_so_far(motion.tool, step), shot.colour, _hairline())
        sketch.marks(hand, "dot", shot.colour, 9)
        if motion.out_of_reach[step]:
            sketch.line([hand, motion.tool[step]], colours.bad, _hairline(), DASHED)
            sketch.marks(motion.tool[step], "cross", colours.bad, 7)
            roomy = sketch.frame.width() > theme.px(255)
            note = "Out of reach: stretched toward the point" if roomy else "Out of reach"
            _note(sketch, note, colours.muted, (0, 0))

    base = plant.link * np.array([[-0.3, -0.17], [0.3, 0.0]])
    joints = [path for each in (motion, *shot.pinned) for path in (each.elbow, each.hand)]
    held = np.vstack([base, *(path[COARSE] for path in (plant.reference, *joints))])
    stage.show_with(held, plant, backdrop, front)


def show_close_up(stage: Stage, shot: Shot) -> None:
    motion, step, plant, colours = shot.motion, shot.step, shot.motion.plant, theme.colours
    tool, wanted, force = motion.tool[step], plant.reference[step], motion.force[step]

    def backdrop(sketch: Sketch) -> None:
        _grid(sketch, plant.length_unit)
        _reference(sketch, plant, 1.3)
        sketch.line(motion.tool[COARSE], faded(shot.colour, 0.45), _hairline())
        if sketch.frame.width() > theme.px(170):
            _note(sketch, "○ reference", colours.ink, (1, 1))

    def front(sketch: Sketch) -> None:
        for letter, pin in zip(ascii_uppercase, shot.pinned, strict=False):
            sketch.line(_so_far(pin.tool, step), colours.muted, _hairline())
            _tag(sketch, pin.tool[step], letter)
        sketch.line(_so_far(motion.tool, step), shot.colour, 2.2)
        sketch.line([tool, wanted], colours.ink, 1.3, DOTTED)
        # The square root keeps a small force visible beside the rollout's largest.
        size, largest = math.hypot(*force), np.hypot(*motion.force.T).max()
        if size > 0:
            length = 0.3 * min(np.ptp(sketch.x), np.ptp(sketch.y)) * math.sqrt(size / largest)
            sketch.arrow(tool, tool + length * force / size, colours.force)
        sketch.marks(wanted, "ring", colours.ink, 8)
        sketch.marks(tool, "dot", shot.colour, 11)
        error = f"┈ error {_amount(motion.error[step])} {plant.length_unit}"
        push = f"→ force {_amount(size)} {plant.force_unit}"
        sketch.legend([(error, colours.ink), (push, colours.force)])

    centre = plant.reference.mean(axis=0)
    paths = np.stack([each.tool for each in (motion, *shot.pinned)]) - centre
    limit = max(_CLOSE_RADII * radius_of(plant), 1.35 * np.abs(paths[:, : step + 1]).max())
    held = paths[:, COARSE].reshape(-1, 2).clip(-limit, limit) + centre
    stage.show_with(np.vstack([plant.reference[COARSE], held]), shot[:2], backdrop, front)


def show_fan(stage: Stage, title: str, fan: Fan | None, plant: "Plant", held: Array) -> None:
    colours = theme.colours

    def backdrop(sketch: Sketch) -> None:
        _grid(sketch, "")
        if fan:
            for path in fan.paths[fan.is_unstable]:
                sketch.line(path, faded(colours.bad, 0.5), _hairline(), DASHED)
            for path in fan.paths[~fan.is_unstable]:
                sketch.line(path, faded(theme.chain(0), 0.45), _hairline())
        _reference(sketch, plant, 1.5)

    def front(sketch: Sketch) -> None:
        if fan is None:
            _note(sketch, title, colours.ink, (0, 0), bold=True)
            _note(sketch, "Waiting for kept draws", colours.muted, (0, 1))
            return
        _note(sketch, f"{title}, {counted(fan.count, 'draw')}", colours.ink, (0, 0), bold=True)
        error = f"median error {_amount(fan.typical_error)} {plant.length_unit}"
        _note(sketch, error, colours.ink, (0, 0), line=1)
        notes = [f"{fan.out_of_reach:.0%} out of reach"] if fan.out_of_reach > 0 else []
        for line, note in enumerate([*notes, f"{fan.unstable:.0%} unstable (dashed)"]):
            _note(sketch, note, colours.bad, (1, 1), line=line)

    stage.show_with(np.vstack([plant.reference, held]), (fan, plant), backdrop, front)


def radius_of(plant: "Plant") -> float:
    return float(np.ptp(plant.reference[:, 0])) / 2


def _amount(value: float) -> str:
    return figure(float(value), 2)


def _hairline() -> float:
    """One pixel at any scale: the widest smoothed line that Qt draws quickly."""
    return 1 / theme.scale


def _so_far(path: Array, step: int) -> Array:
    return path[np.append(COARSE[step > COARSE], step)]


def _reference(sketch: Sketch, plant: "Plant", width: float) -> None:
    circle = plant.reference.mean(axis=0) + radius_of(plant) * _CIRCLE[::2]
    sketch.line(circle, theme.colours.ink, width, DASHED)


def _tag(sketch: Sketch, point: Array, letter: str) -> None:
    sketch.marks(point, "dot", theme.colours.muted, 14)
    sketch.text(point, letter, theme.colours.paper, size=0.8, bold=True)


def _note(
    sketch: Sketch,
    text: str,
    colour: str,
    corner: tuple[int, int],
    bold: bool = False,
    line: int = 0,
) -> None:
    """`corner` counts from the top left, and `line` inward from it."""
    right, low = corner
    shift = (-2 if right else 2, (2 + 16 * line) * (-1 if low else 1))
    sketch.text((sketch.x[right], sketch.y[1 - low]), text, colour, corner, shift, 0.85, bold, True)


def _grid(sketch: Sketch, unit: str) -> None:
    """Squares of a round size, which is stated if there is a `unit`."""
    rough = theme.px(30) / sketch.gain[0]
    power = 10 ** math.floor(math.log10(rough))
    side = power * next(nice for nice in (1, 2, 5, 10) if nice * power >= rough)
    x, y = (side * np.arange(math.ceil(a / side), b / side) for a, b in (sketch.x, sketch.y))
    starts = np.vstack([pairs(x, sketch.y[0]), pairs(sketch.x[0], y)])
    ends = np.vstack([pairs(x, sketch.y[1]), pairs(sketch.x[1], y)])
    sketch.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    sketch.segments(starts, ends, faded(theme.colours.border, 0.45), 0)
    sketch.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if unit:
        _note(sketch, f"grid {side:g} {unit}", theme.colours.muted, (0, 1))


def _pedestal(sketch: Sketch, link: float) -> None:
    """Here and in `_links`, sizes are shares of a link's length."""
    colours = theme.colours
    floor = pairs(np.linspace(-0.3, 0.3, 11), -0.13) * link
    sketch.segments(floor[1:], floor[1:] - 0.04 * link, colours.muted, _hairline())
    foot = link * np.array([[-0.19, -0.13], [-0.1, 0.0], [0.1, 0.0], [0.19, -0.13]])
    sketch.fill(foot, colours.muted)
    sketch.line(floor[[0, -1]], colours.muted, 1.5)


def _links(sketch: Sketch, link: float, elbow: Array, hand: Array) -> None:
    colours, base = theme.colours, np.zeros(2)
    for start, end, radii in ((base, elbow, (0.105, 0.08)), (elbow, hand, (0.08, 0.04))):
        outline = _capsule(start, end, link * radii[0], link * radii[1])
        sketch.fill(outline, colours.border)
        sketch.line(outline, colours.muted, _hairline())
        along = start + np.outer([0.22, 0.78], end - start)
        sketch.line(along, colours.paper, 0.035 * link * float(sketch.gain[0]) / theme.scale)
    for joint, radius in ((base, 0.066), (elbow, 0.05)):
        for colour, share in ((colours.ink, 1.0), (colours.paper, 0.4)):
            size = share * radius * link * sketch.gain[0]
            sketch.painter.setPen(Qt.PenStyle.NoPen)
            sketch.painter.setBrush(QColor(colour))
            sketch.painter.drawEllipse(QPointF(*sketch.pixels(joint)[0]), size, size)


def _capsule(start: Array, end: Array, start_radius: float, end_radius: float) -> Array:
    """The closed outline of a link that tapers between two round ends."""
    angles = math.atan2(*(end - start)[::-1]) + np.linspace(-math.pi / 2, math.pi / 2, 11)
    cap = pairs(np.cos(angles), np.sin(angles))
    outline = np.vstack([end + end_radius * cap, start - start_radius * cap])
    return np.vstack([outline, outline[:1]])
