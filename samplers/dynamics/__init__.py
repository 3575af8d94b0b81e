"""What the Hamiltonian samplers share: settings, leapfrog steps, spans, words and drawing."""

from typing import Annotated

from samplers.interface import Adaptive, Need
from samplers.settings import Straighten, setting

STATISTICS = {"acceptance": "f8", "step_size": "f8", "energy": "f8", "divergent": "?"}

_AIM = "The acceptance statistic that adaptation aims for; higher means finer steps."
_EULER = "Use an integrator that is not reversible. The draws are then biased."
TargetAcceptance = Annotated[
    float, setting("Target acceptance", _AIM, gt=0, lt=1, slider=[0.4, 0.99])
]
Euler = Annotated[
    bool, setting("Break it: Euler's integrator", _EULER, breaks="Euler's method is used")
]


class Hamiltonian(Adaptive):
    needs, auto_warmup = frozenset({Need.GRADIENT}), 150

    target_acceptance: TargetAcceptance = 0.8
    straighten: Straighten = True
    euler: Euler = False
