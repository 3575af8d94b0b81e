"""Every colour, pen and size. A colour means the same in every panel, and never means it alone.

The hues come from Okabe and Ito's and from Tol's palettes for colour-blind readers.
"""

from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QFont, QPalette, QPen
from PySide6.QtWidgets import QApplication

from samplers.canvas import SOLID, Dash, Ink

Colour = str | QColor | Ink
PROJECTOR_SCALE = 1.5  # the window's text is then 18 pixels, at 1280 by 720
_FONT_PIXELS, _SMALLEST_PIXELS = 12, 10


@dataclass(frozen=True)
class Colours:
    window: str
    paper: str  # behind plots
    border: str
    ink: str  # text, the truth (dashed), and momentum
    muted: str  # axes, warm-up, and whatever was discarded
    accent: str  # controls, and what the mouse is over
    heat: str  # the density
    path: str  # the trajectory or proposal in hand
    good: str  # accepted, chosen, going on
    bad: str  # rejected, turned, divergent, biased
    force: str  # the gradient, a kick, a robot's force, an envelope
    chains: tuple[str, ...]


LIGHT = Colours(
    window="#f1f3f6",
    paper="#ffffff",
    border="#d5d9e0",
    ink="#1b2230",
    muted="#66707f",
    accent="#1668c4",
    heat="#5f93c4",
    path="#dd8a00",
    good="#00895f",
    bad="#cf4a00",
    force="#b8508f",
    chains=("#0b5fa5", "#2fa3c7", "#6b4bb8", "#85832a", "#7c5a48", "#26326e"),
)
DARK = Colours(
    window="#1c2029",
    paper="#12151c",
    border="#333a47",
    ink="#e8ecf3",
    muted="#97a1b1",
    accent="#62aefc",
    heat="#3d6c9e",
    path="#ffb62e",
    good="#2fd3a0",
    bad="#ff7a45",
    force="#ec93c8",
    chains=("#6cb6ff", "#a5ecf2", "#b49cff", "#cfcf7a", "#cfa895", "#c9d2ff"),
)


class Theme:
    """Read it when painting, so that a change shows at the next frame."""

    def __init__(self) -> None:
        self.colours, self.scale = LIGHT, 1.0

    @property
    def key(self) -> tuple[bool, float]:
        return self.colours is DARK, self.scale

    @property
    def is_large(self) -> bool:
        return self.scale >= PROJECTOR_SCALE

    def chain(self, number: int) -> str:
        return self.colours.chains[number % len(self.colours.chains)]

    def px(self, size: float) -> int:
        return round(size * self.scale)

    def pen(self, colour: Colour, width: float = 1.0, style: Dash = SOLID) -> QPen:
        """A width of 0 is one pixel at any scale, which is the only fast way to draw noise."""
        return _pen(self.colour(colour).rgba(), width * self.scale, style)

    def colour(self, colour: Colour) -> QColor:
        if isinstance(colour, Ink):
            return faded(getattr(self.colours, colour.role), colour.opacity)
        return QColor(colour)

    def font(self, size: float = 1.0, bold: bool = False) -> QFont:
        """`size` is relative to the window's text. On a projector, nothing is smaller than that."""
        least = _FONT_PIXELS if self.is_large else _SMALLEST_PIXELS
        return _font(self.px(max(_FONT_PIXELS * size, least)), bold)

    def apply(self, dark: bool, scale: float = 1.0) -> None:
        """Restyle the whole application."""
        self.colours, self.scale = DARK if dark else LIGHT, scale
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        sizes = {f"px{size}": f"{self.px(size)}px" for size in range(1, 25)}
        tints = {f"{name}_tint": mixed(self.colours, name) for name in ("accent", "bad", "good")}
        tick = Path(str(files("resources") / "tick.svg"))
        sheet = Template(files("resources").joinpath("style.qss").read_text("utf-8"))
        text = sheet.substitute(vars(self.colours) | sizes | tints, tick=tick.as_posix())
        if not application.styleSheet():  # the one style that follows a palette on every system
            application.setStyle("Fusion")
        if application.styleSheet() != text:
            application.setPalette(_palette(self.colours))
            application.setFont(self.font())
            application.setStyleSheet(text)


def projector_scale(screen: QSize) -> float:
    """A finer screen shows the same picture, more sharply."""
    return PROJECTOR_SCALE * max(min(screen.width() / 1280, screen.height() / 720), 1.0)


def faded(colour: str | QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


@lru_cache(maxsize=512)
def _pen(rgba: int, width: float, style: Dash) -> QPen:
    cap = Qt.PenCapStyle.RoundCap if style == SOLID else Qt.PenCapStyle.FlatCap
    return QPen(
        QColor.fromRgba(rgba), width, Qt.PenStyle(style.value), cap, Qt.PenJoinStyle.RoundJoin
    )


@lru_cache(maxsize=64)
def _font(pixels: int, bold: bool) -> QFont:
    font = QFont(QApplication.font())
    font.setPixelSize(pixels)
    font.setBold(bold)
    return font


def mixed(colours: Colours, name: str, share: float = 0.16) -> str:
    tint, paper = (bytes.fromhex(each[1:]) for each in (getattr(colours, name), colours.paper))
    return "#" + bytes(round(b + share * (a - b)) for a, b in zip(tint, paper, strict=True)).hex()


def _palette(colours: Colours) -> QPalette:
    palette, role = QPalette(QColor(colours.window)), QPalette.ColorRole
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (colours.ink, texts),
        (colours.paper, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (colours.window, (role.Window, role.Button, role.AlternateBase)),
        (colours.accent, (role.Highlight, role.Link, role.Accent)),
        (colours.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(colours.muted, 0.6))
    return palette


theme = Theme()
