"""Phrases that several findings share."""

from collections.abc import Sequence

from samplers.formatting import capitalised, listed


def chains(numbers: Sequence[int]) -> str:
    word = "chain" if len(numbers) == 1 else "chains"
    return f"{word} {listed([str(each + 1) for each in numbers], 5)}"


def sentence(clause: str) -> str:
    """The clause must not begin with a user's name for something, whose case would change."""
    return clause and f"{capitalised(clause)}."


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
