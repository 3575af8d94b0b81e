"""The samplers by name. A kernel is imported, and so compiled, only when a run needs it."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Sampler:
    title: str
    module: str  # holds the kernel `advance`
    defaults: dict[str, Any]  # the `Tuning` fields that apply to it, with their defaults
    uses_gradient: bool = True


def _markov(**defaults: Any) -> dict[str, Any]:
    return {"warmup": 1000, "adapt": False, "metric": "diagonal"} | defaults


def _hamiltonian(**defaults: Any) -> dict[str, Any]:
    return _markov(target_acceptance=0.8, euler=False, **defaults)


# The fixed tunings are the poster's.
SAMPLERS = {
    "rejection": Sampler("Rejection", "samplers.rejection.kernel", {"envelope_scale": 1.0}, False),
    "mh": Sampler(
        "Metropolis–Hastings",
        "samplers.mh.kernel",
        _markov(step_size=0.15, skip_metropolis=False),
        False,
    ),
    "hmc": Sampler(
        "HMC", "samplers.hmc.kernel", _hamiltonian(step_size=0.2, steps=20, skip_metropolis=False)
    ),
    "nuts-slice": Sampler(
        "Slice NUTS", "samplers.nuts.kernel", _hamiltonian(step_size=0.3, max_depth=5)
    ),
    "nuts": Sampler(
        "NUTS", "samplers.nuts.kernel", _hamiltonian(step_size=0.3, max_depth=10, adapt=True)
    ),
}
