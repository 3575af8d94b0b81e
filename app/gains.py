"""The robots' gains are k_px and k_py in files and commands, and have subscripts where they are
shown. Plain text is set by `typeset.block`, and HTML by `subscripted`; both ask `found_in`."""

import re
from collections.abc import Iterable
from contextvars import ContextVar

_GAIN = r"(?<![\w./\\])k_(?P<subscript>p[xy])(?![\w\[]|\.\w)"  # not within a name or a path
_IN_TEXT = re.compile(_GAIN)
_IN_HTML = re.compile(rf"<(code|pre|math|title|style|script)\b.*?</\1>|<[^>]*>|{_GAIN}", re.DOTALL)
_ROBOTS = ("robot", "arm")

# Each thread has its own, so a page that is written meanwhile has no bearing on the window.
are_set = ContextVar("are_set", default=True)


def follow(target: object, names: Iterable[str]) -> None:
    """Tell it what is being shown. A user's own parameter of that name stays as it was typed."""
    are_set.set(target in _ROBOTS or not _IN_TEXT.search(" ".join(names)))


def found_in(text: str) -> list[re.Match[str]]:
    return list(_IN_TEXT.finditer(text)) if are_set.get() else []


def subscripted(html: str) -> str:
    """Code and attributes are left alone."""

    def lowered(found: re.Match[str]) -> str:
        return f"k<sub>{found['subscript']}</sub>" if found["subscript"] else found[0]

    return _IN_HTML.sub(lowered, html) if "k_p" in html and are_set.get() else html
