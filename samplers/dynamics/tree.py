"""The events by which a trajectory doubles, and its tree as far as a frame shows it."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache

import numpy as np

from samplers.core.records import OWN, Array, Event, Record, Records
from samplers.recording import Frame


class Growth(IntEnum):
    DOUBLING = OWN  # `index` is the direction; `left`..`right` the states to be built
    SELECT = OWN + 1  # halves of `left`..`right` merge; `index` is the candidate, `other` the loser
    # If it keeps to the start's side, the products are that side's share here, and at the start.
    EXTEND = OWN + 2  # as SELECT, between the trajectory so far and a finished subtree
    U_TURN = OWN + 3  # `left`..`right` is tested; `outcome`: it has turned
    HALT = OWN + 4  # the step to state `index` is irreversible, so its subtree is given up


class StopReason(IntEnum):
    NONE = 0
    U_TURN = 1
    SUBTREE_U_TURN = 2
    DIVERGENCE = 3
    MAX_DEPTH = 4
    IRREVERSIBLE = 5
    FAR_ENOUGH = 6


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
        steps, doublings = frame.so_far(Event.LEAPFROG), frame.so_far(Growth.DOUBLING)
        log_weights = np.zeros(high - low + 1)
        log_weights[steps["index"] - low] = steps["weight"]
        tests, extensions = frame.so_far(Growth.U_TURN), frame.so_far(Growth.EXTEND)
        turned = tests[tests["outcome"]]
        discarded = None
        has_stopped = len(turned) or steps["outcome"].any() or len(frame.so_far(Growth.HALT))
        if len(doublings) > len(extensions) and has_stopped:
            discarded = max(int(doublings[-1]["left"]), low), min(int(doublings[-1]["right"]), high)
        return Tree(
            states=np.arange(low, high + 1),
            log_weights=log_weights,
            merges=frame.so_far(Growth.SELECT, Growth.EXTEND),
            doublings=doublings,
            turned=turned,
            discarded=discarded,
            candidate=int(extensions[-1]["index"]) if len(extensions) else 0,
        )

    @cached_property
    def chances(self) -> Array:
        """Each leaf's chance of being the draw, given the path so far."""
        chances = (self.states == 0).astype(float)
        joins = self.merges[self.merges["kind"] == Growth.EXTEND]
        for doubling, chance in zip(self.doublings, joins["probability"], strict=False):
            if chance > 0:
                new = (self.states >= doubling["left"]) & (self.states <= doubling["right"])
                chances *= 1 - chance
                chances[new] = chance * self._chances_within(doubling)
        return chances

    def _chances_within(self, doubling: Record) -> Array:
        """The product of the merges above each leaf. They are in the order of building."""
        merges, count = self.merges, int(doubling["right"] - doubling["left"] + 1)
        own = merges[(merges["left"] >= doubling["left"]) & (merges["right"] <= doubling["right"])]
        chances = np.ones(1)
        while len(chances) < count:
            is_next = own["right"] - own["left"] + 1 == count // len(chances)
            newer = np.nan_to_num(own["probability"][is_next])
            chances = (chances[:, None] * np.column_stack([1 - newer, newer])).ravel()
        return chances[:: int(doubling["index"])]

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
