"""A Stan program with its includes written out, and where each part of it came from."""

from collections.abc import Callable
from functools import cached_property

from sim.models.errors import ModelError
from sim.models.stan import syntax
from sim.models.stan.tree import Block, Branch, Declaration, Loop, Node, Tree

MAX_INCLUDE_DEPTH = 50  # they are written out by recursion; real programs reach 2 or 3
_MAX_LINES, _MAX_CHARACTERS = 200_000, 20_000_000  # files that include others twice soon double

# Given an include's name and the file that asks for it: its path and its text.
Fetch = Callable[[str, str], tuple[str, str]]


class StanText:
    """It need not be valid. Offsets, and the spans of its tree, are in `text`."""

    def __init__(self, text: str, file: str, fetch: Fetch) -> None:
        self.file, self._characters = file, 0
        self._lines: list[tuple[str, str, int]] = []
        self._expand(text, (file,), fetch)
        self.text = "\n".join(line for line, _, _ in self._lines)

    def _expand(self, text: str, files: tuple[str, ...], fetch: Fetch) -> None:
        def add(piece: str, first: int) -> int:
            lines = piece.split("\n")
            self._lines += [(line, files[-1], first + i) for i, line in enumerate(lines)]
            self._characters += len(piece)
            return first + len(lines) - 1

        done, line = 0, 1
        for name, start, end in syntax.includes(text):
            line = add(text[done:start], line)
            place = files[-1], line
            try:
                path, included = fetch(name, files[-1])
            except LookupError:
                raise ModelError(f"cannot find the included file {name}", *place) from None
            if path in files:
                raise ModelError(f"including {name} here would never end", *place)
            if len(files) > MAX_INCLUDE_DEPTH:
                raise ModelError(f"includes are nested more than {MAX_INCLUDE_DEPTH} deep", *place)
            if len(self._lines) > _MAX_LINES or self._characters > _MAX_CHARACTERS:
                limit = f"{_MAX_LINES:,} lines or {_MAX_CHARACTERS:,} characters"
                raise ModelError(f"with its includes, the program is over {limit}", *place)
            self._expand(included, (*files, path), fetch)
            done, line = end, line + text.count("\n", start, end)
        add(text[done:], line)

    @cached_property
    def tree(self) -> Tree | None:
        """None if the grammar does not take the program, though Stan may."""
        return self._parsed(self.text)

    def _parsed(self, text: str) -> Tree | None:
        try:
            return syntax.parse(text)
        except syntax.TooDeep as error:
            raise ModelError(str(error), *self.place_of(error.offset)) from None

    @cached_property
    def _outline(self) -> dict[str, syntax.Section]:
        return syntax.outline(self.text)

    def declarations(self, title: str) -> list[Declaration]:
        """At the top level of a block. A fault in another block does not hide them."""
        tree = self.tree
        if tree is None and (section := self._outline.get(title)):
            tree = self._parsed(" " * section.start + self.text[section.start : section.end])
        return tree.declarations(title) if tree else []

    def data_names(self) -> set[str]:
        """What the data block declares or, if the grammar does not take it, every word in it."""
        if (declared := self.declarations("data")) or self.tree or "data" not in self._outline:
            return {each.name for each in declared}
        return self._outline["data"].words

    def written(self, node: Node) -> str:
        """On one line."""
        return " ".join(self.text[node.start : node.end].split())

    def before(self, *titles: str) -> str:
        """The program as far as the first of these blocks that it has."""
        starts = [self._outline[title].start for title in titles if title in self._outline]
        return self.text[: min(starts, default=len(self.text))]

    def statements(self) -> list[Node]:
        """Those that hold no others, outside the functions."""
        found: list[Node] = []

        def gather(node: Node) -> None:
            if isinstance(node, Loop | Branch):
                gather(node.body)
                if isinstance(node, Branch) and node.otherwise:
                    gather(node.otherwise)
            elif not isinstance(node, Block):
                found.append(node)
            elif node.title != "functions":
                for part in node.parts:
                    gather(part)

        for block in self.tree.parts if self.tree else ():
            gather(block)
        return found

    def through(self, statement: Node) -> str:
        """The program as far as the end of one of its `statements`, with its braces closed."""
        assert self.tree
        blocks = (each for each in self.tree.walk() if isinstance(each, Block))
        unclosed = sum(each.start < statement.end < each.end for each in blocks)
        return self.text[: statement.end] + "}" * unclosed

    def place(self, line: int) -> tuple[str, int]:
        """The file and line that a line of the whole came from."""
        return self._lines[min(max(line, 1), len(self._lines)) - 1][1:]

    def place_of(self, offset: int) -> tuple[str, int]:
        return self.place(self.text.count("\n", 0, offset) + 1)
