"""A long run that stands for the truth, if it passes its own diagnostics."""

import time

import numpy as np

from samplers.core.records import Array
from samplers.errors import InputError, SamplingError
from sim.diagnostics.verdict import MIXING
from sim.progress import Progress
from sim.report import analyse
from sim.run import Run
from sim.spec import RunSpec, TargetSpec

# The first that passes is used: NUTS, with ever smaller steps; slices, which an edge does not
# trouble; and tempering, for separate modes.
_SAMPLERS = (
    {"sampler": "nuts", "adapt": True, "target_acceptance": 0.9},
    {"sampler": "nuts", "adapt": True, "target_acceptance": 0.99},
    {"sampler": "gibbs"},
    {"sampler": "tempering"},
)
_CHAINS = 8  # twice the usual, since a mode that no chain finds would fail a right sampler
_FIRST_DRAWS, _GROWTH = 1000, 5  # of each chain, between diagnoses
_SECONDS = 60.0  # of the processor, that one sampler's run is planned to take at most
LEAST_ESS = 2000  # below which its error would hide all but gross mistakes


def reference_draws(
    spec: TargetSpec, count: int, seed: int, progress: Progress
) -> tuple[Array, str]:
    """Up to about `count`, chain after chain, and what they are."""
    reasons = []
    for settings in _SAMPLERS:
        whole = RunSpec.of(
            target=spec.target, **spec.target_options, **settings, chains=_CHAINS, seed=seed
        )
        try:
            run = Run(whole)
            reason = _extend(run, count // _CHAINS, progress)
        except SamplingError as error:
            reason = str(error)
        if not reason:
            each = [run.positions(at, run.warmup, run.length, True) for at in range(_CHAINS)]
            draws = np.concatenate(each)
            return draws, f"a reference run of {len(draws):,} draws by {whole.tuning.short_name}"
        reasons.append(f"with {whole.tuning.short_name}, {reason}")
    raise InputError(
        f"cannot grade on {spec.formula or spec.target_name}: there are no exact draws of it, and "
        f"no reference run passes its own diagnostics ({reasons[1]}; {reasons[-1]}). "
        "leapscope diagnose looks for the cause"
    )


def _extend(run: Run, most: int, progress: Progress) -> str:
    """Why it cannot be trusted, if it cannot."""
    most, draws, began = min(most, run.limit - run.warmup), _FIRST_DRAWS, time.process_time()
    declared = set(run.names[: run.declared])
    while True:
        run.complete(run.warmup + draws, progress)
        report = analyse(run, progress=progress)
        # A generated quantity says nothing of the draws that a student's are set beside.
        flags = [it for it in report.verdict.flags if not it.columns or declared & set(it.columns)]
        affordable = int(draws * _SECONDS / max(time.process_time() - began, 1e-3))
        longer = min(most, _GROWTH * draws, affordable)
        is_hopeless = any(it.topic not in (*MIXING, "few round trips") for it in flags)
        if is_hopeless or longer < 1.2 * draws:
            break
        draws = longer
    ess = min((each.least_ess for each in report.parameters[: run.declared]), default=0.0)
    if flags:
        return flags[0].reason
    return "" if ess >= LEAST_ESS else f"the ESS is {ess:,.0f}, under the {LEAST_ESS:,} needed"
