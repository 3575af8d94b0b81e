"""Stan's messages in plain form, each with its file and line."""

import bisect
import re
from typing import Any

from samplers.core.records import Array
from sim.models.errors import ModelError
from sim.models.stan.runtime import Generator, Program, StanError
from sim.models.stan.text import StanText

_COMPILER = re.compile(r"\w+ error in '[^']*', line (\d+),.*^ *-{9,}\s*(.+)", re.DOTALL | re.M)
_MAX_LENGTH = 700  # some go on to list every signature of a function


def plain(error: StanError) -> str:
    message = re.sub(r"^stanli [\w ]+: | \| in: .*", "", str(error), flags=re.DOTALL)
    message = " ".join(message.split())
    if message.startswith(("unsupported", "mir: ")):
        message = f"Leapscope's Stan runtime, stanli, cannot run this: {message}"
    return message[:_MAX_LENGTH] + " …" * (len(message) > _MAX_LENGTH)


def located(
    error: StanError, text: StanText, data: dict[str, Any], point: Array | None = None
) -> ModelError:
    """An error from compiling the program, from loading it, or from evaluating it at `point`."""
    if match := _COMPILER.match(str(error)):
        return ModelError(plain(StanError(match[2])), *text.place(int(match[1])))

    # The runtime gives no line, so look for the shortest part of the program that fails alike.
    def fails_alike(statement: tuple[int, int]) -> bool:
        try:
            part = Program(text.cut(statement[1]), data)
            if point is not None and len(part.free_names) == len(point):
                part.evaluate(point)
                part.check_constrains(point, Generator(0))
        except StanError as other:
            return str(other) == str(error)
        return False

    statements = text.statements()
    first = bisect.bisect_left(statements, True, key=fails_alike)
    if first == len(statements):
        return ModelError(plain(error), text.file)
    return ModelError(plain(error), *text.place_of(statements[first][0]))
