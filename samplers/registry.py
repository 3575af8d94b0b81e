"""The samplers by name. A kernel is imported, and so compiled, only when a run needs it."""

from collections.abc import Collection, Iterable
from os import PathLike
from typing import Any

from pydantic.fields import FieldInfo

from samplers import (
    ensemble,
    function,
    gibbs,
    hmc,
    importance,
    mala,
    mh,
    nuts,
    rejection,
    smc,
    tempering,
    walnuts,
)
from samplers.function.code import SUFFIXES, Code
from samplers.interface import Sampler

SAMPLERS: dict[str, type[Sampler]] = {
    "rejection": rejection.Rejection,
    "mh": mh.Mh,
    "hmc": hmc.Hmc,
    "nuts-slice": nuts.SliceNuts,
    "nuts": nuts.Nuts,
    "walnuts": walnuts.Walnuts,
    "mala": mala.Mala,
    "gibbs": gibbs.Gibbs,
    "ensemble": ensemble.Ensemble,
    "tempering": tempering.Tempering,
    "importance": importance.Importance,
    "smc": smc.Smc,
    "function": function.Function,
}


def own_sampler(given: Any) -> dict[str, Any]:
    """The settings that run a student's file or function, if that is what is `given`."""
    if callable(given) or (
        isinstance(given, str | PathLike) and str(given).lower().endswith(SUFFIXES)
    ):
        return {"sampler": "function", "code": Code.of(given)}
    return {}


def all_settings(samplers: Iterable[type[Sampler]], taken: Collection[str]) -> dict[str, FieldInfo]:
    """Settings stand side by side in a spec, a scene and a command, so a name has one meaning."""
    fields: dict[str, FieldInfo] = {}
    for sampler in samplers:
        for name, field in sampler.model_fields.items():
            first = fields.setdefault(name, field)
            parts = ("annotation", "metadata", "title")
            if name in taken or any(getattr(first, at) != getattr(field, at) for at in parts):
                raise TypeError(f"{sampler.title}'s setting {name} already has another meaning")
    return fields
