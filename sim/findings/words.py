"""Phrases that several findings share."""

from collections.abc import Sequence


def listed(names: Sequence[str], most: int = 3) -> str:
    shown = (
        list(names) if len(names) <= most + 1 else [*names[:most], f"{len(names) - most:,} more"]
    )
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def chains(numbers: Sequence[int]) -> str:
    return f"chain{'s' * (len(numbers) > 1)} {listed([str(each + 1) for each in numbers], 5)}"


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
