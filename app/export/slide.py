"""What an exported figure is asked to be: its size, its title, its files and its frames' pace."""

import re
from collections.abc import Collection
from contextlib import suppress
from glob import escape
from pathlib import Path
from typing import NamedTuple

from samplers.errors import InputError
from sim.formats.outputs import BY_SUFFIX, Kind, Output

PICTURES = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"}
PAGES = (".html", ".htm")
FILMS = {
    ".pdf": "PDF, a page for each frame",
    ".gif": "GIF",
    ".png": "Numbered PNG files",
    ".svg": "Numbered SVG files",
}
NOT_FIGURES = ("settings", "lesson", "model")  # panels that are nothing without their controls
LONGEST_TITLE = 200
_SMALLEST, _LARGEST = 200, 4096  # pixels a side
_MARKED_WITHIN = 4096  # bytes: only the title comes before a frame's mark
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


def check_picture_name(path: Path, suffixes: Collection[str] = PICTURES) -> None:
    if path.suffix.lower() not in suffixes:
        *others, last = suffixes
        raise InputError(f"cannot write {path}: the name must end in {', '.join(others)} or {last}")


def frame_mark(number: int | str) -> str:
    """Each numbered picture holds this, which tells it from any other file of such a name."""
    return f"Leapscope film, frame {number}."


def film_outputs(path: Path, frames: int) -> list[Output]:
    """The files that a film writes, and then the frames of an older one that it removes. Numbered
    pictures are named as LaTeX's \\multiinclude and \\animategraphics expect."""
    check_picture_name(path, FILMS)
    if path.suffix.lower() in (".gif", ".pdf"):
        return [(path, BY_SUFFIX[path.suffix.lower()])]
    numbers = set(range(frames))
    for old in path.parent.glob(f"{escape(path.stem)}-[0-9]*{path.suffix}"):
        with suppress(OSError, ValueError), old.open("rb") as file:
            number = int(old.stem[len(path.stem) + 1 :])
            if frame_mark(old.stem[len(path.stem) + 1 :]).encode() in file.read(_MARKED_WITHIN):
                numbers.add(number)
    return [
        (
            path.with_stem(f"{path.stem}-{at}"),
            Kind("a frame of a film from Leapscope", f"(?s).*{re.escape(frame_mark(at))}".encode()),
        )
        for at in sorted(numbers)
    ]


def reading_time(caption: str) -> int:
    """In milliseconds."""
    return _LOOK_MS + _WORD_MS * len(caption.split())
