"""NumPyro's `MCMC` object."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from samplers.errors import InputError
from sim.draws.parts import Part, Tell
from sim.draws.walkers import as_ensembles
from sim.formats.labelled import Variable, from_groups

_FIELDS = ("diverging", "energy", "num_steps", "accept_prob", "adapt_state.step_size")


class MCMC(Protocol):
    sampler: object
    last_state: object

    def get_samples(self, group_by_chain: bool) -> Mapping[str, ArrayLike] | ArrayLike: ...

    def get_extra_fields(self, group_by_chain: bool) -> Mapping[str, ArrayLike]: ...


def from_mcmc(mcmc: MCMC, label: str, tell: Tell) -> Part:
    if mcmc.last_state is None:
        raise InputError(f"{label} holds no draws. Call its run first")
    samples, extra = mcmc.get_samples(True), mcmc.get_extra_fields(True)
    stats = {name.split(".")[-1]: np.asarray(extra[name]) for name in _FIELDS if name in extra}
    if "potential_energy" in extra:
        stats["lp"] = -np.asarray(extra["potential_energy"])
    if "num_steps" in stats and type(mcmc.sampler).__name__ == "NUTS":
        stats["tree_depth"] = np.frexp(stats["num_steps"])[1]  # a full tree has 2ᵈ − 1 steps
        if (limits := getattr(mcmc.sampler, "_max_tree_depth", None)) is not None:
            stats["saturated"] = stats["tree_depth"] >= np.ravel(limits)[-1]
    arrays = samples if isinstance(samples, Mapping) else {"x": samples}
    groups = {
        "posterior": {name: Variable.of(each) for name, each in arrays.items()},
        "sample_stats": {name: Variable.of(each) for name, each in stats.items()},
    }
    part = from_groups(label, "a fit of NumPyro's", groups, tell)
    is_ensemble = any(kind.__name__ == "EnsembleSampler" for kind in type(mcmc.sampler).__mro__)
    return as_ensembles(part, len(part.chains)) if is_ensemble else part
