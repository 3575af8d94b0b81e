"""The built-in lessons as a course: numbered in the order of their files, in a few parts."""

from pathlib import Path
from typing import NamedTuple

from app.scenes.files import lesson_titles

_PARTS = {  # by the lesson that each opens with
    "bayes": "Independent draws",
    "balance": "Markov chains",
    "leapfrog": "Hamiltonian Monte Carlo",
    "diagnostics": "When sampling fails",
    "robot": "Putting it to work",
}


class Entry(NamedTuple):
    number: int
    title: str
    path: Path


def course() -> dict[str, list[Entry]]:
    parts: dict[str, list[Entry]] = {}
    part = ""
    for number, (path, title) in enumerate(lesson_titles().items(), start=1):
        part = _PARTS.get(path.stem.partition("-")[2], part)
        parts.setdefault(part, []).append(Entry(number, title, path))
    return parts
