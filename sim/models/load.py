"""From what a user hands over to a `Source`, and from that to a `Target`."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

from sim.models.errors import ModelError
from sim.models.source import SUFFIXES, Data, Held, Source, is_pymc_model

if TYPE_CHECKING:
    from sim.targets.target import Target


def is_model(thing: object) -> bool:
    if isinstance(thing, str | os.PathLike):
        return Path(thing).suffix.lower() in SUFFIXES
    return isinstance(thing, Source) or is_pymc_model(thing)


def describe(model: object, data: Data = None, **parts: object) -> Source:
    """`model` is a path, a function with its `parts`, or a PyMC model. None of it is run."""
    parts = {name: part for name, part in parts.items() if part is not None}
    is_function = callable(model) and not is_pymc_model(model)
    if parts and not is_function:
        raise ModelError(f"{next(iter(parts))}: applies only to a model that is a function")
    if isinstance(model, Source):
        return model if data is None else model.with_data(data)
    if isinstance(model, str | os.PathLike):
        return Source.read(model, data)
    if not is_function and not is_pymc_model(model):
        kinds = "a .stan or .py file, a function or a PyMC model"
        raise ModelError(f"model: should be {kinds}, not a {type(model).__name__}")
    if data is not None:
        raise ModelError("data: applies only to a model in a file; this one brings its own")
    if is_function:
        code = getattr(getattr(model, "func", model), "__code__", None)
        name = getattr(model, "__name__", "function")
        parts = {"log_density": model, "parameters": None} | parts
        held = Held(name, partial(_call, "function", **parts))
        file = code.co_filename if code else name
        return Source(language="python", file=file, text="", held=held)
    held = Held(getattr(model, "name", "") or "PyMC model", partial(_call, "pymc", model=model))
    return Source(language="python", file=held.name, text="", held=held)


def data_tables(model: Source | Path | None, files: Sequence[Path]) -> list[Path]:
    """Those that are tables of the model's data. A model that cannot be read has none."""
    if model and files:
        with suppress(ModelError):
            source = model if isinstance(model, Source) else Source.read(model, {})
            return [path for path in files if source.takes_table(path)]
    return []


def build(model: Source, trial: bool = True) -> "Target":
    """This runs a Python model's code. Only a small rewriting of a program that has passed its
    `trial` should go without one."""
    if model.held:
        return cast("Target", model.held.build(model))
    module = "stan.target" if model.language == "stan" else "python_file"
    if trial:
        from sim.models.trial import prepare, try_out

        prepare()
        import_module(f"{__package__}.{module}")  # while the child gets ready
        try_out(partial(build, trial=False), model)
    return _call(module, model)


def _call(module: str, source: Source, /, **arguments: object) -> "Target":
    return resolve_name(f"{__package__}.{module}:build")(source, **arguments)
