"""Edits to spans of a program. They keep its comments and follow its layout."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Mapping

from sim.findings.cures.text.code import Unfit, headed, spliced
from sim.findings.cures.text.draft import Draft, Statement, statements_in
from sim.models.stan import syntax
from sim.models.stan.tree import Assignment, Block, Declaration, Node

_TITLES: tuple[str, ...] = (
    "functions",
    "data",
    "transformed data",
    "parameters",
    "transformed parameters",
)
_TITLES += ("model", "generated quantities")
_DERIVED = "transformed parameters"


class Edits:
    """Code is given with two spaces to a level, and with no margin."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self._text = draft, draft.text
        self._edits: list[tuple[int, int, str]] = []
        self._appended: dict[str, list[str]] = defaultdict(list)
        self._declared: dict[str, list[str]] = {}
        firsts = (block.parts[0] for block in draft.tree.parts if block.parts)
        self._unit = next(filter(None, map(self._margin, firsts)), "  ")

    def replace(self, node: Node, code: str) -> None:
        """An expression or a statement, by one of its own kind."""
        self._splice(node.start, node.end, self._laid_out(code, self._margin(node)))

    def add_after(self, statement: Statement, code: str) -> None:
        node = statement.node
        if isinstance(statement.within[-1], Block):
            end = self._line_end(node.end)
            self._edits.append((end, end, self._laid_out(f"\n{code}", self._margin(node))))
        else:
            self.replace_statement(statement, f"{self._dedented(node)}\n{code}")

    def replace_statement(self, statement: Statement, code: str) -> None:
        """By any number of them."""
        holder, node = statement.within[-1], statement.node
        if isinstance(holder, Block) or "\n" not in code:
            self.replace(node, code)
            return
        head = len(self._text[: node.start].rstrip())
        if "//" in self._text[self._text.rfind("\n", 0, head) + 1 : head]:
            self.replace(node, headed("", [code]))
        else:
            braced = self._laid_out(headed("", [code]), self._margin(holder))
            self._splice(head, node.end, f" {braced}")

    def remove(self, node: Node) -> None:
        start, end = node.start, node.end
        margin_start = self._text.rfind("\n", 0, start)
        is_alone = not self._text[margin_start:start].strip()
        is_alone &= not self._text[end:].partition("\n")[0].strip()
        if is_alone and not syntax.comments(self._text[start:end]):
            start = margin_start
        self._splice(start, end, "")

    def append(self, title: str, code: str) -> None:
        """To a block, which is made if the program lacks it."""
        self._appended[title].append(code)

    def redeclare(self, name: str, *declarations: str) -> None:
        """These take a parameter's place."""
        self._declared[name] = list(declarations)

    def derive(self, raw: Mapping[str, Iterable[str]], code: str) -> None:
        """Each parameter gives way to the declarations that `raw` has for it, and becomes a
        transformed parameter, which `code` sets."""
        draft, lines = self.draft, code.split("\n")
        for name, declarations in raw.items():
            self.redeclare(name, *declarations)
            kind = draft.parameters[name].type
            plain = "vector" if kind.kind in ("sum_to_zero_vector", "ordered") else ""
            declared = f"{draft.type_text(kind, plain, **draft.bounds(name))} {name}"
            setting = [line for line in lines if line.lstrip().startswith((f"{name} ", f"{name}["))]
            if len(setting) == 1 and setting[0].startswith(f"{name} = "):
                lines[lines.index(setting[0])] = declared + setting[0].removeprefix(name)
            else:
                lines.insert(0, f"{declared};")
        self.define("\n".join(lines), set(raw))

    def define(self, code: str, names: set[str]) -> None:
        """Put code among the transformed parameters, before the first use of what it defines. What
        it needs is brought forward."""
        block, found = self.draft.tree.blocks.get(_DERIVED), syntax.parse(f"model {{ {code}\n}}")
        if found is None:
            raise Unfit
        items = list({each.start: each for each in block.parts}.values()) if block else []
        first = next((item for item in items if item.names() & names), None)
        if block is None or first is None:
            self.append(_DERIVED, code)
            return
        needs, early = found.names(), list[Node]()
        for item in reversed(items[items.index(first) :]):
            same = (each for each in block.parts if each.start == item.start)
            if needs & {each.written for part in same for each in statements_in(part)} - names:
                if item.names() & names:
                    raise Unfit
                early.insert(0, item)
                needs |= item.names()
        for item in early:
            self.remove(item)
        code = "\n".join([*(self._uncommented(item) for item in early), code])
        at, margin = self._comment_start(first), self._margin(first)
        self._edits.append((at, at, self._laid_out(code, margin) + f"\n{margin}"))

    def done(self) -> Draft:
        """The new program, which Stan has taken."""
        self._write_declarations()
        for title in sorted(self._appended, key=_TITLES.index):
            self._write_block(title, "\n".join(self._appended[title]))
        draft = Draft(spliced(self._text, 0, len(self._text), self._edits), self.draft.data)
        draft = _without_unused(draft, self.draft)
        _ = draft.program
        return draft

    def _write_declarations(self) -> None:
        draft, statements = self.draft, defaultdict[int, list[Declaration]](list)
        for each in draft.parameters.values():
            statements[each.start].append(each)
        for together in statements.values():
            if any(each.name in self._declared for each in together):
                kept = ([f"{draft.written(each.type)} {each.name};"] for each in together)
                declared = (
                    self._declared.get(it.name, old) for it, old in zip(together, kept, strict=True)
                )
                if code := "\n".join(line for lines in declared for line in lines):
                    self.replace(together[0], code)
                else:
                    self.remove(together[0])

    def _write_block(self, title: str, code: str) -> None:
        blocks, body = self.draft.tree.blocks, self._laid_out(f"\n{code}", self._unit)
        if title in blocks:
            end = len(self._text[: blocks[title].end - 1].rstrip())
            closing = "" if "\n" in self._text[end : blocks[title].end] else "\n"
            self._edits.append((end, end, body + closing))
        elif earlier := [blocks[it] for it in _TITLES[: _TITLES.index(title)] if it in blocks]:
            end = self._line_end(earlier[-1].end)
            self._edits.append((end, end, f"\n{title} {{{body}\n}}"))
        else:
            start = self.draft.tree.parts[0].start
            self._edits.append((start, start, f"{title} {{{body}\n}}\n"))

    def _splice(self, start: int, end: int, code: str) -> None:
        """Comments that would be lost go before the new code."""
        lost = [each for each in syntax.comments(self._text[start:end]) if each not in code]
        margin = self._text[self._text.rfind("\n", 0, start) + 1 : start]
        margin = margin[: len(margin) - len(margin.lstrip())]
        self._edits.append((start, end, f"\n{margin}".join([*lost, code])))

    def _margin(self, node: Node) -> str:
        line = self._text[self._text.rfind("\n", 0, node.start) + 1 : node.end]
        return line[: len(line) - len(line.lstrip())]

    def _line_end(self, at: int) -> int:
        """Past a comment that ends the line, if nothing else follows."""
        rest = self._text[at:].partition("\n")[0]
        return at + len(rest) if rest.lstrip()[:2] in ("", "//") else at

    def _comment_start(self, node: Node) -> int:
        """Of the lines of comment just above a statement, or else of the statement."""
        *above, margin = self._text[: node.start].split("\n")
        at = node.start
        while not margin.strip() and above and above[-1].startswith(f"{margin}//"):
            at -= len(above.pop()) + 1
        return at

    def _laid_out(self, code: str, margin: str) -> str:
        first, *rest = code.split("\n")
        levels = (divmod(len(line) - len(line.lstrip(" ")), 2) for line in rest)
        lines = (
            margin + self._unit * level + " " * odd + line.lstrip(" ")
            for line, (level, odd) in zip(rest, levels, strict=True)
        )
        return "\n".join([first, *lines])

    def _dedented(self, node: Node) -> str:
        text = textwrap.dedent(self._margin(node) + self.draft.written(node))
        return text.replace(f"\n{self._unit}", "\n  ")

    def _uncommented(self, node: Node) -> str:
        text = self._dedented(node)
        for comment in syntax.comments(text):
            text = text.replace(comment, "", 1)
        return "\n".join(line.rstrip() for line in text.split("\n") if line.strip())


def _unread(draft: Draft) -> set[str]:
    """The model block's variables on which the density does not depend."""
    own = [each for each in draft.statements if each.block == "model"]
    local = {each.written for each in own if isinstance(each.node, Declaration)}
    used = {name for it in own if it.written not in local for name in it.node.names() | it.steering}
    while more := {
        name
        for each in own
        if each.written in used
        for name in each.node.names() | each.steering
        if name not in used
    }:
        used |= more
    return local - used


def _without_unused(draft: Draft, before: Draft) -> Draft:
    """Working that a rewrite has copied out of the model block is not done twice."""
    unused, edits = _unread(draft) - _unread(before), Edits(draft)
    if not unused:
        return draft

    def is_idle(node: Node) -> bool:
        inner = list(statements_in(node))
        return bool(inner) and all(each.written in unused for each in inner)

    def prune(holder: Node) -> None:
        for part in {each.start: each for each in holder.parts}.values():
            together = [each for each in holder.parts if each.start == part.start]
            if all(map(is_idle, together)) and isinstance(holder, Block):
                edits.remove(part)
            elif not isinstance(part, Assignment | Declaration):
                prune(part)

    prune(draft.tree.blocks["model"])
    return Draft(spliced(draft.text, 0, len(draft.text), edits._edits), draft.data)
