"""The optional observer of a transition. It draws no random number, so it changes no draw."""

import math
from enum import IntEnum

from samplers.core.jit import inlined
from samplers.core.records import Batch


@inlined
def note(
    batch: Batch,
    kind: IntEnum,
    index: int,
    span: tuple[int, int] = (0, 0),
    weight: float = math.nan,
    outcome: bool = False,
    chance: tuple[float, float] = (math.nan, math.nan),
    products: tuple[float, float] = (math.nan, math.nan),
    other: int = 0,
) -> None:
    """Add an event, if the recorder is on. `chance` is a probability and the uniform it met.
    Events that find no room are still counted, so that the overflow is seen."""
    if batch.progress.events < len(batch.events):
        event = batch.events[batch.progress.events]
        event.kind = kind.value
        event.index, event.other = index, other
        event.left, event.right = span
        event.weight, event.outcome = weight, outcome
        event.probability, event.uniform = chance
        event.left_product, event.right_product = products
    if len(batch.events):
        batch.progress.events += 1
