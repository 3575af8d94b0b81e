"""Every registered sampler: as it comes and, if it can learn one, with a dense metric."""

import pytest

from samplers.registry import SAMPLERS

_TUNINGS = [{"sampler": name} for name in SAMPLERS] + [
    {"sampler": name, "adapt": True, "metric": "dense"}
    for name, sampler in SAMPLERS.items()
    if "metric" in sampler.model_fields
]
every_tuning = pytest.mark.parametrize(
    "tuning", _TUNINGS, ids=lambda tuning: "-".join(map(str, tuning.values()))
)
