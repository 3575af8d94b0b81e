"""walnutpie as a contestant, and a target's density as the C function that peers call."""

from importlib.metadata import version
from typing import Any

import numba
import numpy as np
import walnutpie
from numba import types
from walnutpie._ffi import logp_cfunc_type

from benchmarks.contest import WARMUP, Contestant
from benchmarks.measure import timed
from samplers.core.records import Array
from sim.targets.target import Target

DOUBLES = types.CPointer(types.float64)


def named(package: str) -> str:
    return f"{package} {version(package)}"


def c_density(target: Target, status: Any) -> Any:
    """The target's own kernel behind the C signature that nutpie and walnutpie call."""
    log_density, count = target.log_density, len(target.params)
    signature = status(types.uint64, DOUBLES, DOUBLES, DOUBLES, DOUBLES)

    @numba.cfunc(signature, error_model="numpy")
    def callback(dim: int, position: Any, gradient: Any, value: Any, params: Any) -> int:
        value[0] = log_density(
            numba.carray(position, dim),
            numba.carray(params, count),
            numba.carray(gradient, dim),
        )
        return 0 if np.isfinite(value[0]) else 4  # nutpie's code for an error it can recover from

    return callback


def with_walnutpie(target: Target, draws: int, **tuning: Any) -> Contestant:
    callback = c_density(target, types.int32)

    def contestant(seed: int) -> tuple[Array, float]:
        chains, seconds = timed(
            walnutpie.walnuts_pyfunc,
            (logp_cfunc_type(callback.address), target.params.ctypes.data),
            inits=target.start,
            num_chains=1,
            seed=seed,
            min_warmup_iter=WARMUP,
            max_warmup_iter=WARMUP,
            min_sampling_iter=draws,
            max_sampling_iter=draws,
            **tuning,
        )
        return np.asarray(chains[0]), seconds

    return contestant
