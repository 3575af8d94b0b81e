"""What is wrong with a user's model, and where."""

import math
from collections.abc import Iterable
from pathlib import Path

from samplers.errors import InputError

MAX_PARAMETERS = 10_000
MAX_NUMBERS = 20_000_000  # in the data, or in one variable: as Python's lists, about a gigabyte
TOO_MANY_NUMBERS = f"the data is over the limit of {MAX_NUMBERS:,} numbers"


class ModelError(InputError):
    """`file` is a path, or empty. `line` counts from 1, and is None if no one line is at fault."""

    def __init__(self, cause: str, file: str = "", line: int | None = None) -> None:
        self.cause, self.file, self.line = cause, file, line
        place = Path(file).name + (f", line {line}" if line else "")
        super().__init__(f"{place}: {cause}" if file else cause)


class MissingData(ModelError):
    """The model declares data, and none was given or found."""


def unusable(log_density: float, gradient: Iterable[float]) -> str:
    """Why no sampler can stand at a point that the model did not itself reject, if none can."""
    if not math.isfinite(log_density):
        return f"the log density is {'NaN' if math.isnan(log_density) else log_density}"
    return "" if all(map(math.isfinite, gradient)) else "the gradient is not finite"


def check_size(parameters: int, file: str) -> None:
    if parameters < 1:
        raise ModelError("the model has no parameters, so there is nothing to sample", file)
    if parameters > MAX_PARAMETERS:
        cause = f"the model has {parameters:,} parameters, and the limit is {MAX_PARAMETERS:,}"
        raise ModelError(cause, file)
