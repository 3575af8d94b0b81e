"""What Stan's runtime does not tell: where each line came from, and what is declared."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sim.models.errors import ModelError

_HIDDEN = re.compile(r'//[^\n]*|/\*.*?\*/|"[^"\n]*"', re.DOTALL)
_INCLUDE = re.compile(r"""#include\s+(?:"([^"\n]*)"|'([^'\n]*)'|<([^>\n]*)>|(\S+))""")
_OPENING, _CLOSING = "([{", ")]}"
_MAX_LINES = 200_000

# Given an include's name and the file that asks for it: its path and its text.
Fetch = Callable[[str, str], tuple[str, str]]


class Declaration(NamedTuple):
    name: str
    kind: str  # such as "int", "vector" or "simplex"
    limits: dict[str, str]  # the expressions for lower, upper, offset and multiplier
    array: tuple[str, ...]  # the expressions for the array's sizes
    sizes: tuple[str, ...]  # and for those of each element
    start: int  # the offset of its statement


def _masked(text: str) -> str:
    """With comments and strings blanked, and everything else in its place."""
    return _HIDDEN.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)


def _split(code: str, separator: str = ",") -> list[str]:
    """Split at separators outside all brackets."""
    parts, depth, start = [], 0, 0
    for at, character in enumerate(code):
        if character == separator and depth == 0:
            parts.append(code[start:at])
            start = at + 1
        depth += (character in _OPENING) - (character in _CLOSING)
    return [*parts, code[start:]]


def _bracketed(code: str, opening: str, closing: str) -> tuple[list[str], str]:
    """The items of the list that `code` starts with, if it does, and the rest."""
    code = code.lstrip()
    if not code.startswith(opening):
        return [], code
    inside, *rest = _split(code[1:], closing)
    return [item.strip() for item in _split(inside)], code[len(inside) + 2 :] if rest else ""


def _word(code: str) -> tuple[str, str]:
    word = re.split(r"\W", code.lstrip(), maxsplit=1)[0]
    return word, code.lstrip()[len(word) :]


def _declared(statement: str, start: int) -> Iterator[Declaration]:
    array: list[str] = []
    kind, rest = _word(statement)
    if kind == "array":
        array, rest = _bracketed(rest, "[", "]")
        kind, rest = _word(rest)
    _, rest = _bracketed(rest, "(", ")")  # a tuple's parts
    limits, rest = _bracketed(rest, "<", ">")
    sizes, rest = _bracketed(rest, "[", "]")
    if len(sizes) == 1 and re.search("corr|cov", kind):
        sizes *= 2
    named = {key.strip(): value.strip() for key, _, value in (x.partition("=") for x in limits)}
    for each in _split(rest):
        if name := _word(each)[0]:
            yield Declaration(name, kind, named, tuple(array), tuple(sizes), start)


class StanText:
    """A program with its includes written out. It need not be valid."""

    def __init__(self, text: str, file: str, fetch: Fetch) -> None:
        self.file = file
        self._lines: list[tuple[str, str, int]] = []
        self._expand(text, (file,), fetch)
        self.text = "\n".join(line for line, _, _ in self._lines)
        self._code = _masked(self.text)
        self._blocks = dict(self._find_blocks())

    def _expand(self, text: str, files: tuple[str, ...], fetch: Fetch) -> None:
        def add(piece: str, first: int) -> int:
            lines = piece.split("\n")
            self._lines += [(line, files[-1], first + i) for i, line in enumerate(lines)]
            return first + len(lines) - 1

        done, line = 0, 1
        for found in re.finditer("#include", _masked(text)):
            if not (match := _INCLUDE.match(text, found.start())):
                continue
            line = add(text[done : match.start()], line)
            name = "".join(filter(None, match.groups()))
            try:
                path, included = fetch(name, files[-1])
            except LookupError:
                raise ModelError(f"cannot find the included file {name}", files[-1], line) from None
            if path in files or len(self._lines) > _MAX_LINES:
                raise ModelError(f"including {name} here would never end", files[-1], line)
            self._expand(included, (*files, path), fetch)
            done, line = match.end(), line + match[0].count("\n")
        add(text[done:], line)

    def _find_blocks(self) -> Iterator[tuple[str, tuple[int, int, int]]]:
        """Each block's title, with the offsets of the title and of its two braces."""
        depth = title = opened = 0
        for brace in re.finditer("[{}]", self._code):
            depth += 1 if brace[0] == "{" else -1
            if brace[0] == "{" and depth == 1:
                opened = brace.start()
            elif depth == 0:
                yield " ".join(self._code[title:opened].split()), (title, opened, brace.start())
                title = brace.end()

    def declarations(self, block: str) -> list[Declaration]:
        """Of the data or the parameters, whose blocks hold nothing else."""
        _, opened, closed = self._blocks.get(block, (0, 0, 0))
        found: list[Declaration] = []
        start = opened + 1
        for statement in self._code[start:closed].split(";"):
            found += _declared(statement, start + len(statement) - len(statement.lstrip()))
            start += len(statement) + 1
        return found

    def before(self, *blocks: str) -> str:
        """The program as far as the first of these blocks that it has."""
        titles = [self._blocks[name][0] for name in blocks if name in self._blocks]
        return self.text[: min(titles, default=len(self.text))]

    def statements(self) -> list[tuple[int, int]]:
        """The offsets at which each statement outside the functions starts and ends."""
        first = self._blocks.get("functions", (0, 0, 0))[2]
        found = re.compile(r"[^\s;{}](?:[^;{}]|\{[^;{}]*\}(?=\s*[^\s\w{}]))*;")
        return [match.span() for match in found.finditer(self._code, first)]

    def cut(self, offset: int) -> str:
        """The program as far as `offset`, with its open braces closed."""
        unclosed = self._code.count("{", 0, offset) - self._code.count("}", 0, offset)
        return self.text[:offset] + "\n" + "}" * unclosed

    def place(self, line: int) -> tuple[str, int]:
        """The file and line that a line of the whole came from."""
        return self._lines[min(max(line, 1), len(self._lines)) - 1][1:]

    def place_of(self, offset: int) -> tuple[str, int]:
        return self.place(self.text.count("\n", 0, offset) + 1)
