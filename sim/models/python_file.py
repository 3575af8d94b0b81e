"""Runs a Python file that the user chose, and makes a target of what it defines."""

import ast
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from sim.models import function
from sim.models.callback import blame
from sim.models.errors import ModelError
from sim.models.source import Source, is_pymc_model
from sim.targets.target import Target

_numbers = count(1)


def build(source: Source) -> Target:
    defined = _run(source)
    if "log_density" not in defined:
        if not is_pymc_model(defined.get("model")):
            cause = (
                "the file should define parameters and log_density(x), or a PyMC model called model"
            )
            raise ModelError(cause, source.file)
        from sim.models import pymc

        return pymc.build(source, defined["model"])
    parts = (defined.get(name) for name in ("parameters", "bounds", "gradient"))
    try:
        return function.build(source, defined["log_density"], *parts)
    except function.DefinitionError as error:
        raise ModelError(error.cause, source.file, _line_defining(error.name, source)) from None


def _run(source: Source) -> dict[str, Any]:
    """Under a private name, since the file may be called `app.py` or `numpy.py`."""
    module = ModuleType(f"_leapscope_model_{next(_numbers)}")
    module.__file__ = source.file
    if source.data is not None:
        vars(module)["data"] = {name: _arrayed(each) for name, each in source.values().items()}
    sys.modules[module.__name__] = module  # dataclasses and pickle look for it there
    if (folder := str(Path(source.file).parent)) not in sys.path:
        sys.path.append(folder)  # last, so that its neighbours can be imported but shadow nothing
    try:
        exec(compile(source.text, source.file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[module.__name__]
        raise blame(error, source.file) from error
    return vars(module)


def _arrayed(value: object) -> object:
    with suppress(ValueError):  # rows of different lengths stay lists
        return np.array(value) if isinstance(value, list) else value
    return value


def _line_defining(name: str, source: Source) -> int | None:
    words = (node for node in ast.walk(ast.parse(source.text)) if isinstance(node, ast.Name))
    lines = (word.lineno for word in words if word.id == name and isinstance(word.ctx, ast.Store))
    return next(lines, None)
