"""The edges of the support that divergent paths were seen to cross."""

from typing import NamedTuple


class Edge(NamedTuple):
    """Where the density ends, in the sampled space."""

    parameters: tuple[str, ...]  # those that move a point across it
    at: float  # the bound, if there is one parameter; otherwise NaN
    side: int  # then 1 if the support lies above the bound, and −1 if below
    is_abrupt: bool  # the density does not fade toward it, so no step is small enough to turn back
    point: tuple[float, ...]  # on the edge, just inside
    step: float  # how far the step that crossed went in those parameters
    paths: int = 1  # of those examined, how many crossed it

    @property
    def bound(self) -> str:
        return f"{self.at:.15g}".replace("-", "−")

    def __str__(self) -> str:
        if len(self.parameters) == 1:
            return f"{self.parameters[0]} = {self.bound}"
        *first, last = (
            self.parameters if len(self.parameters) < 5 else (*self.parameters[:3], "more")
        )
        return f"a boundary in {', '.join(first)} and {last}"


class Edges(NamedTuple):
    examined: int = 0  # divergent transitions
    found: tuple[Edge, ...] = ()  # the most often crossed first

    @property
    def crossings(self) -> int:
        """The rest of those examined met curvature."""
        return sum(edge.paths for edge in self.found)
