"""The NUTS tree as far as a frame shows it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from app.state.cursor import Frame
from samplers.core.records import Array, Kind, Records


@dataclass(frozen=True, eq=False)
class Tree:
    states: np.ndarray  # the leaves' indices, in trajectory order
    log_weights: Array  # a leaf each; −inf for one outside the slice
    merges: Records  # the inner nodes: each joins the two halves of `left`..`right`
    doublings: Records
    turned: Records  # the U-turn test that stopped the tree, if there has been one
    discarded: tuple[int, int] | None  # the subtree that turned or diverged
    candidate: int  # of the trajectory so far

    @staticmethod
    @lru_cache(maxsize=4)
    def of(frame: Frame) -> "Tree":
        low, high = frame.extent
        steps, doublings = frame.so_far(Kind.LEAPFROG), frame.so_far(Kind.DOUBLING)
        log_weights = np.zeros(high - low + 1)
        log_weights[steps["index"] - low] = steps["weight"]
        tests, extensions = frame.so_far(Kind.U_TURN), frame.so_far(Kind.EXTEND)
        turned = tests[tests["outcome"]]
        discarded = None
        if len(doublings) > len(extensions) and (len(turned) or steps["outcome"].any()):
            discarded = max(int(doublings[-1]["left"]), low), min(int(doublings[-1]["right"]), high)
        return Tree(
            states=np.arange(low, high + 1),
            log_weights=log_weights,
            merges=frame.so_far(Kind.SELECT, Kind.EXTEND),
            doublings=doublings,
            turned=turned,
            discarded=discarded,
            candidate=int(extensions[-1]["index"]) if len(extensions) else 0,
        )

    @property
    def planned(self) -> tuple[int, int]:
        """The lowest and highest state, once the doubling in hand is built."""
        return int(self.doublings["left"].min(initial=0)), int(
            self.doublings["right"].max(initial=0)
        )

    @property
    def nodes(self) -> Array:
        """Each inner node's place: the middle of its span, and its height in doublings."""
        left, right = self.merges["left"], self.merges["right"]
        return np.stack([(left + right) / 2, np.log2(right - left + 1)], axis=-1)

    def children(self, of_candidate: bool) -> Array:
        """For each inner node, the place of the child that holds its candidate, or the other's."""
        middle, height = self.nodes.T
        side = np.sign(self.merges["index"] - middle) * (1 if of_candidate else -1)
        return np.stack([middle + side * 2 ** (height - 2), height - 1], axis=-1)
