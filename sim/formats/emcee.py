"""An ensemble of emcee's: its sampler, its backend or its HDF5 file."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from samplers.core.records import Array
from samplers.errors import InputError
from samplers.formatting import listed
from sim.draws.parts import Part, Tell, check_size
from sim.draws.walkers import as_ensembles
from sim.formats.labelled import Variable, check_unpacking, from_groups

KIND = "an ensemble of emcee's"
_DIMS = ("draw", "chain", "parameter")  # to begin with, each walker is a chain


class Sampler(Protocol):
    def get_chain(self) -> Array: ...

    def get_log_prob(self) -> Array: ...


def from_sampler(sampler: Sampler, label: str, tell: Tell) -> Part:
    try:
        chain, log_prob = sampler.get_chain(), sampler.get_log_prob()
    except AttributeError:  # which is how emcee says so
        raise InputError(f"{label} holds no draws. Run the sampler first") from None
    return _ensemble(label, chain, log_prob, getattr(sampler, "parameter_names", None), tell)


def read_backend(path: Path, label: str, tell: Tell) -> Part | None:
    """None if it is some other HDF5 file."""
    import h5py

    try:
        with h5py.File(path, "r") as file:
            runs = [name for name in file if "nwalkers" in file[name].attrs]
            if not runs:
                return None
            if len(runs) > 1:
                raise InputError(
                    f"{label} holds several runs ({listed(runs)}). Give leapscope.load one, as "
                    "emcee.backends.HDFBackend(file, name=...)"
                )
            run = file[runs[0]]
            # Room is made for a whole run at its start, and is zeros until it is reached.
            steps, (_, walkers, dim) = int(run.attrs["iteration"]), run["chain"].shape
            check_unpacking(path, label, [(steps, walkers, dim)])
            check_size(label, steps * walkers, dim, walkers)
            return _ensemble(label, run["chain"][:steps], run["log_prob"][:steps], None, tell)
    except (OSError, KeyError, RuntimeError) as error:
        raise InputError(f"{label} is damaged, or still being written: {error}") from None


def _ensemble(
    label: str,
    chain: Array,
    log_prob: Array,
    names: Mapping[str, int | list[int]] | None,
    tell: Tell,
) -> Part:
    arrays = {name: chain[..., at] for name, at in names.items()} if names else {"x": chain}
    groups = {
        "posterior": {name: Variable(_DIMS[: each.ndim], each) for name, each in arrays.items()},
        "sample_stats": {"lp": Variable(_DIMS[:2], log_prob)},
    }
    part = from_groups(label, KIND, groups, tell)
    return replace(as_ensembles(part, chain.shape[1]), settings={"sampler": "emcee"})
