"""Phrases that several findings share."""

from collections.abc import Sequence


def listed(names: Sequence[str], most: int = 3) -> str:
    shown = (
        list(names) if len(names) <= most + 1 else [*names[:most], f"{len(names) - most:,} more"]
    )
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def chains(numbers: Sequence[int]) -> str:
    word = "chain" if len(numbers) == 1 else "chains"
    return f"{word} {listed([str(each + 1) for each in numbers], 5)}"


def sentence(clause: str) -> str:
    """The clause must not begin with a user's name for something, whose case would change."""
    return clause and f"{clause[0].upper()}{clause[1:]}."


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
