"""A report is sent to others, so it names no folder, and its code holds no comments or data."""

import re
from collections.abc import Iterable
from pathlib import Path

from sim.models.stan.syntax import pieces

_FOLDER = r"[^\s\\/'\"<>|]+(?: [^\s\\/'\"<>|,;:.]+){0,5}"  # its name may have spaces
_ROOT = r"(?<![\w)\]\\/.])(?:[A-Za-z]:[\\/]+|[a-z]+://+|(?:~|\.\.?)?[\\/]+)"
_SUFFIX = "csv|tsv|txt|dat|json|stan|py|ipynb|nc|h5|np[yz]|r|rds|xlsx?|parquet|pkl|zip|gz"
# A path that has no root is told from a quotient by its file's suffix.
_FOLDERS = re.compile(
    rf"{_ROOT}(?:{_FOLDER}[\\/]+)+|(?<![\w.-])(?:[\w.-]+[\\/]+)+(?=[\w.-]+\.(?:{_SUFFIX})\b)",
    re.IGNORECASE,
)
_QUOTED_FOLDERS = re.compile(
    rf"(?<!\w)(['\"])[^'\"\n]*[\\/](?=[^'\"\n\\/]+\.(?:{_SUFFIX})\1)", re.IGNORECASE
)
_PYTHON = re.compile(r"""(?P<text>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|#[^\n]*""")
_END_OF_COMMENT = re.compile(r"\A(?:(?!/\*|//).)*?\*/")  # in a line that is quoted alone
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_MOST_NUMBERS = 4  # in a row, as a prior's settings or an array's sizes are; more are data
_DATA = re.compile(rf"(?<![\w.]){_NUMBER}(?:[\s\]}})']*,[\s\[{{(]*{_NUMBER}){{{_MOST_NUMBERS},}}")


class Discretion:
    """`files` are the inputs, whose folders are known whatever they are called."""

    def __init__(self, files: Iterable[str | Path]) -> None:
        known = {}
        for path in (Path(each).absolute() for each in files):
            for first in range(len(path.parts) - 1):
                known[str(Path(*path.parts[first:]))] = path.name
            if path.parent != Path(path.anchor):
                known[str(path).removesuffix(path.name)] = ""
        self._known = sorted(known.items(), key=lambda each: -len(each[0]))

    def words(self, text: str) -> str:
        for path, name in self._known:
            text = text.replace(path, name)
        return _FOLDERS.sub("", _QUOTED_FOLDERS.sub(r"\1", text))

    def code(self, text: str, language: str, authors: str | None = None) -> str:
        """Its lines keep their places. Given the `authors` text, which this is a rewriting of,
        numbers that the rewriting brought are kept."""

        def bare(code: str) -> str:
            if language == "stan":
                return "".join(map(_of_stan, pieces(_END_OF_COMMENT.sub("", code))))
            return _PYTHON.sub(lambda found: _unplaced(found["text"] or ""), code)

        def numbers(found: re.Match[str]) -> str:
            is_new = theirs is not None and _squeezed(found[0]) not in theirs
            return found[0] if is_new else f"…{_breaks(found[0])}"

        theirs = None if authors is None else _squeezed(bare(authors))
        return "\n".join(line.rstrip() for line in _DATA.sub(numbers, bare(text)).split("\n"))


def _of_stan(piece: str) -> str:
    if piece.startswith(("//", "/*")):
        return _breaks(piece)
    return _unplaced(piece) if piece.startswith(('"', "#include")) else piece


def _unplaced(quoted: str) -> str:
    return re.sub(r"(?<=['\"<]).*[\\/]", "", quoted)


def _breaks(text: str) -> str:
    return "\n" * text.count("\n")


def _squeezed(text: str) -> str:
    return "".join(text.split())
