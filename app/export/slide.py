"""What an exported figure is asked to be: its size, its title, and how long a frame is held."""

import re
from typing import NamedTuple

from samplers.errors import InputError

PICTURES = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"}
FILMS = {
    ".pdf": "PDF, a page for each frame",
    ".gif": "GIF",
    ".png": "Numbered PNG files",
    ".svg": "Numbered SVG files",
}
NOT_FIGURES = ("settings", "lesson", "model")  # panels that are nothing without their controls
LONGEST_TITLE = 200
_SMALLEST, _LARGEST = 200, 4096  # pixels a side
_LOOK_MS, _WORD_MS = 1000, 300  # a look at the picture, and then 200 words a minute


class Slide(NamedTuple):
    width: int = 1920
    height: int = 1080
    title: str = ""

    @classmethod
    def of(cls, size: str, title: str = "") -> "Slide":
        match = re.fullmatch(r"\s*(\d{1,5})\s*[xX×,]\s*(\d{1,5})\s*", size)
        if not match or not all(_SMALLEST <= int(side) <= _LARGEST for side in match.groups()):
            raise InputError(
                f"size: should be like 1366x768, with sides of {_SMALLEST} to {_LARGEST}, "
                f"not {size!r:.60}"
            )
        if len(title) > LONGEST_TITLE:
            raise InputError(f"title: should be at most {LONGEST_TITLE} characters")
        return cls(int(match[1]), int(match[2]), " ".join(title.split()))


def reading_time(caption: str) -> int:
    """In milliseconds."""
    return _LOOK_MS + _WORD_MS * len(caption.split())
