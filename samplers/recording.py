"""One transition as the recorder saw it."""

from dataclasses import dataclass

import numpy as np

from samplers.core.records import Array, Kind, Metric, Path, Record, Records


@dataclass(frozen=True, eq=False)
class Recording:
    events: Records  # of `EVENT`
    path: Path  # the states that the events name, by signed index
    metric: Metric
    draw: Record  # of `DRAW`
    position: Array  # where the chain ended
    skips_test: bool = False  # the Metropolis test was shown, but not obeyed

    def of_kind(self, *kinds: Kind) -> Records:
        return self.events[np.isin(self.events["kind"], kinds)]

    @property
    def chosen(self) -> int:
        return int(self.events[-1]["index"])

    @property
    def extent(self) -> tuple[int, int]:
        """The lowest and highest index of a state that was made."""
        made = self.of_kind(Kind.LEAPFROG, Kind.PROPOSE)["index"]
        return int(made.min(initial=0)), int(made.max(initial=0))

    def selection_probabilities(self, events: int | None = None) -> dict[int, float]:
        """Each state's chance of being the draw, given the path, after that many `events`."""
        chances = {0: 1.0}
        log_weights: dict[int, float] = {}
        for event in self.events[:events]:
            if event["kind"] == Kind.DOUBLING:
                log_weights = {}
            elif event["kind"] == Kind.LEAPFROG:
                log_weights[int(event["index"])] = float(event["weight"])
            elif event["kind"] == Kind.ACCEPT:
                chance = float(event["outcome" if self.skips_test else "probability"])
                chances = {0: 1 - chance, int(event["index"]): chance}
            elif event["kind"] == Kind.EXTEND:
                # The merges inside a subtree multiply out to each leaf's share of its weight.
                chance = float(event["probability"])
                weights = np.array(list(log_weights.values()))
                total = np.logaddexp.reduce(weights)
                shares = np.exp(weights - total) if chance > 0 else np.zeros(len(weights))
                chances = {index: old * (1 - chance) for index, old in chances.items()}
                chances |= zip(log_weights, (chance * shares).tolist(), strict=True)
        return chances
