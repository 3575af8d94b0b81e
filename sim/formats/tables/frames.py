"""The columns of a data frame, such as pandas' or Polars'."""

from collections.abc import Collection, Hashable
from typing import Protocol

from sim.draws.names import check_distinct


class Frame(Protocol):
    @property
    def columns(self) -> Collection[Hashable]: ...

    def __getitem__(self, name: Hashable, /) -> Collection[object]: ...


def columns_of(frame: Frame, label: str) -> dict[str, Collection[object]]:
    """The named levels of pandas' index count as columns."""
    check_distinct(label, [str(name) for name in frame.columns])
    index = getattr(frame, "index", None)
    levels = (
        {str(n): index.get_level_values(n) for n in index.names if n} if index is not None else {}
    )
    return levels | {str(name): frame[name] for name in frame.columns}
