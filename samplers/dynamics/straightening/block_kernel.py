"""The block layers as a kernel of their own, which is slow to compile and is seldom needed."""

import numpy as np

from samplers.core.jit import LOG_DENSITY, kernel
from samplers.core.records import Array
from samplers.dynamics.straightening.block_layers import block, pull_block, pull_whiten, whiten
from samplers.dynamics.straightening.layers import PULL, SIZE, UNDO, WHITEN, layer_of


@kernel(LOG_DENSITY)
def serve(values: Array, packed: Array, tape: Array) -> float:
    """The tape begins with the layer's number, and the way in which to go through it."""
    number, way = int(tape[0]), tape[1]
    head = layer_of(packed, number)[0]
    k, two, three = int(head[SIZE]), int(np.int64(2)), int(np.int64(3))
    # With a constant size the loops unroll, and take half of the time.
    if way != PULL:
        if head[0] == WHITEN:
            return whiten(packed, number, k, values, tape, way == UNDO)
        if k == two:
            return block(packed, number, two, values, tape, way == UNDO)
        if k == three:
            return block(packed, number, three, values, tape, way == UNDO)
        return block(packed, number, k, values, tape, way == UNDO)
    if head[0] == WHITEN:
        pull_whiten(packed, number, k, tape, values)
    elif k == two:
        pull_block(packed, number, two, tape, values)
    elif k == three:
        pull_block(packed, number, three, tape, values)
    else:
        pull_block(packed, number, k, tape, values)
    return 0.0
