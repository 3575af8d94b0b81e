"""A contestant's name as it reads in a sentence."""

from sim.spec import RunSpec

_NAMES = {"rejection": "rejection", "nuts-slice": "slice NUTS"}


def short_name(spec: RunSpec) -> str:
    return "adapted " * spec.adapts + _NAMES.get(spec.sampler, spec.sampler.upper())
