"""Findings and cures are of a program with its includes written out. This relates them to the
text in the Model panel, which keeps its includes and may have been edited since."""

from collections.abc import Iterable
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import groupby

from sim.findings.finding import Line
from sim.models.errors import ModelError
from sim.models.source import Source


def marked_lines(model: Source, lines: Iterable[Line], text: str) -> dict[int, Line]:
    """Where those of `model` stand in `text`, from 1. One in another file is found at the
    `#include` that brings it in, and one that was edited is not found."""
    lines = list(lines)
    if not lines:
        return {}
    hosts = {place: own for own, place, _ in reversed(_written_out(model))}
    blocks = SequenceMatcher(None, model.text.split("\n"), text.split("\n"), autojunk=False)
    moved = {
        old + step: new + step
        for old, new, size in blocks.get_matching_blocks()
        for step in range(1, size + 1)
    }
    found = ((moved.get(hosts.get((line.file, line.number), 0)), line) for line in lines)
    return {number: line for number, line in found if number}


def with_includes(model: Source, cured: str) -> str:
    """The cured program, with each `#include` put back whose text the cure left alone."""
    text, own = f"\n{cured}\n", model.text.split("\n")
    for number, group in groupby(_written_out(model), lambda each: each[0]):
        lines = [line for _, _, line in group]
        block = "\n".join(["", *lines, ""])
        if len(lines) > 1 and text.count(block) == 1:
            text = text.replace(block, f"\n{own[number - 1]}\n")
    with suppress(ModelError):
        if model.model_copy(update={"text": text[1:-1]}).stan_text().text == cured:
            return text[1:-1]
    return cured


def _written_out(model: Source) -> list[tuple[int, tuple[str, int], str]]:
    """For each line: the model's own line that gives it, its file and number, and its text."""
    if model.language != "stan":
        return [(at, (model.file, at), it) for at, it in enumerate(model.text.split("\n"), 1)]
    whole, own, found = model.stan_text(), 1, []
    for at, line in enumerate(whole.text.split("\n"), start=1):
        place = whole.place(at)
        own = place[1] if place[0] == model.file else own
        found.append((own, place, line))
    return found
