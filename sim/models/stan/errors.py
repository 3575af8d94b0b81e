"""Stan's messages in plain form, each with its file and line."""

import bisect
import re
from collections.abc import Mapping

import numpy as np

from samplers.core.records import Array
from sim.models.data import Json
from sim.models.errors import ModelError
from sim.models.stan.runtime import Generator, Program, StanError
from sim.models.stan.text import StanText
from sim.models.stan.tree import Node

_COMPILER = re.compile(r"^\w+ error in '.*?', line (\d+),.*^ *-{9,}\s*(.+)", re.DOTALL | re.M)
_MAX_LENGTH = 700  # some go on to list every signature of a function
_NO_INTEGERS = "int argument must be int data"  # which stanli says of an empty array


def plain(message: str) -> str:
    message = re.sub(r"^stanli [\w ]+: | \| in: .*", "", message, flags=re.DOTALL)
    message = " ".join(message.split())
    if message.startswith(("unsupported", "mir: ")) or message.endswith("the MIR interpreter"):
        message = f"Leapscope's Stan runtime, stanli, cannot run this: {message}"
    return f"{message[:_MAX_LENGTH]} …" if len(message) > _MAX_LENGTH else message


def located(
    error: StanError, text: StanText, data: Mapping[str, Json], point: Array | None = None
) -> ModelError:
    """An error from compiling the program, from loading it, or from evaluating it at `point`."""
    if match := _COMPILER.search(str(error)):
        return ModelError(plain(match[2]), *text.place(int(match[1])))

    # The runtime gives no line, so look for the shortest part of the program that fails alike.
    def fails_alike(statement: Node) -> bool:
        try:
            part = Program(text.through(statement), data)
            if point is not None and len(part.free_names) == len(point):
                part.evaluate(point)
                part.check_constrains(point, Generator(0))
        except StanError as other:
            return str(other) == str(error)
        return False

    cause, statements = plain(str(error)), text.statements()
    if _NO_INTEGERS in cause and any(np.size(np.array(each)) == 0 for each in data.values()):
        cause = (
            "this is valid Stan, but Leapscope's Stan runtime, stanli, cannot give a distribution "
            "an empty array of integers. Put the statement under a test of the array's size, "
            "such as if (N > 0)"
        )
    first = bisect.bisect_left(statements, True, key=fails_alike)
    if first == len(statements):
        return ModelError(cause, text.file)
    return ModelError(cause, *text.place_of(statements[first].start))
