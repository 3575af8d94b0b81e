"""The contestants that a comparison can be given, by name."""

from collections.abc import Iterable

from samplers import typed
from samplers.errors import InputError
from samplers.function.code import SUFFIXES
from samplers.registry import SAMPLERS, own_sampler

Tuning = dict[str, object]
# A sampler's default tuning is the poster's.
POSTERS = ("rejection", "mh", "hmc", "nuts-slice", "adapted-mh", "adapted-hmc", "nuts")


def every_contestant() -> dict[str, Tuning]:
    """Each of our samplers as it comes and, if it can adapt but does not, adapted as well."""
    found: dict[str, Tuning] = {}
    for name, kind in SAMPLERS.items():
        if "code" not in kind.model_fields:
            found[name] = {"sampler": name}
        if kind.defaults().get("adapt") is False:
            found[f"adapted-{name}"] = {"sampler": name, "adapt": True}
    return found


def line_up(names: Iterable[str]) -> list[Tuning]:
    """A name may also be `all`, or a student's file."""
    known, chosen = every_contestant(), list[Tuning]()
    for name in filter(None, map(str.strip, names)):
        if name.lower().endswith(SUFFIXES):
            more = [own_sampler(name)]
        else:
            name = typed.word(name, [*known, "all"], "samplers")
            more = list(known.values()) if name == "all" else [known[name]]
        chosen += [each for each in more if each not in chosen]
    if not chosen:
        raise InputError("samplers: name at least one contestant")
    return chosen
