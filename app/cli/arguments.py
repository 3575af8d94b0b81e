"""Every command's numbers and paths, read as people type them."""

import inspect
import os
from collections.abc import Callable
from copy import copy
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

from app.cli.flags import Command
from samplers import typed
from samplers.errors import InputError


def _output(text: str, name: str) -> Path:
    """`Path` would drop the slash of `results/`, and write a file of that name."""
    if os.path.basename(text) in ("", ".", ".."):  # noqa: PTH119
        raise InputError(f"{name}: cannot write {text!r:.80}: it is a folder; add a file's name")
    return Path(text)


_READERS: dict[Any, tuple[Callable[[str, str], Any], str]] = {
    int: (typed.whole, "N"),
    float: (typed.real, "NUMBER"),
    Path: (_output, "FILE"),
}
_OUTPUTS = ("csv", "figure", "out")  # how the name of a flag that writes a file ends


def as_typed(command: Command) -> Command:
    """The command, with the parser handing over the text of those flags for Leapscope to read."""
    readers, parameters = {}, []
    for name, parameter in inspect.signature(command).parameters.items():
        kind, about = get_args(parameter.annotation) or (None, None)
        kind = next(iter(get_args(kind)), kind) if type(None) in get_args(kind) else kind
        if kind in _READERS and (kind is not Path or name.endswith(_OUTPUTS)):
            about = copy(about)
            readers[name], about.metavar = _READERS[kind]
            default = parameter.default
            if isinstance(default, int | float):
                default = str(default)
            parameter = parameter.replace(annotation=Annotated[str | None, about], default=default)
        parameters.append(parameter)

    @wraps(command)
    def reading(**given: Any) -> None:
        for name, read in readers.items():
            if given[name] is not None:
                given[name] = read(given[name], name)
        command(**given)

    reading.__dict__["__signature__"] = inspect.Signature(parameters)
    reading.__annotations__ = {each.name: each.annotation for each in parameters}
    return reading
