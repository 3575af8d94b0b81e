"""Other NUTS samplers as contestants. Each keeps its own default tuning, has no Python in its loop,
and is timed without its compiling and without the conversion of its output."""

import logging
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import jax
import numba
import numpy as np
import nutpie
from numba import types
from numpyro.infer.hmc import hmc
from nutpie.compile_pymc import CompiledPyMCModel

from benchmarks.contest import WARMUP, Contestant
from benchmarks.measure import timed
from benchmarks.walnut_peer import DOUBLES, c_density
from samplers.core import cache_folder
from samplers.core.records import Array
from sim.targets.target import Target


@numba.cfunc(types.int64(types.uint64, types.uint64, DOUBLES, DOUBLES, types.voidptr))
def _store_draw(dim: int, _size: int, position: Any, out: Any, _data: Any) -> int:
    for i in range(dim):
        out[i] = position[i]
    return 0


def with_nutpie(target: Target, draws: int) -> Contestant:
    """Through the door that PyMC's Numba models use: `from_pyfunc` would call Python."""
    callback = c_density(target, types.int64)
    model = CompiledPyMCModel(
        compiled_logp_func=callback,
        compiled_expand_func=_store_draw,
        initial_point_func=lambda _seed: target.start.copy(),
        user_data=target.params,
        n_expanded=target.dim,
        shape_info=(["x"], [slice(0, target.dim)], [(target.dim,)]),
        _n_dim=target.dim,
        _shapes={"x": (target.dim,)},
        _coords={},
        dims={},
        shared_data={},
        logp_func=None,
        expand_func=None,
    )
    quiet = {"progress_bar": False, "save_warmup": False, "return_raw_trace": True}

    def contestant(seed: int) -> tuple[Array, float]:
        trace, seconds = timed(
            nutpie.sample, model, draws=draws, tune=WARMUP, chains=1, cores=1, seed=seed, **quiet
        )
        column = trace.get_arrow_trace()[0][0].column("x").to_pylist()
        return np.array(column[-draws:]), seconds

    return contestant


def with_numpyro(potential: Callable[[Any], Any], start: Array, draws: int) -> Contestant:
    """The whole chain is one compiled program, which `numpyro.infer.MCMC` would trace anew."""
    jax.config.update("jax_enable_x64", True)
    begin, step = hmc(potential, algo="NUTS")

    def advance(state: Any, _: None) -> tuple[Any, Any]:
        state = step(state)
        return state, state.z

    @jax.jit
    def chain(key: Any) -> Any:
        state = begin(jax.numpy.asarray(start), WARMUP, rng_key=key)
        return jax.lax.scan(advance, state, length=WARMUP + draws)[1]

    def contestant(seed: int) -> tuple[Array, float]:
        key = jax.random.PRNGKey(seed)
        positions, seconds = timed(lambda: chain(key).block_until_ready())
        return np.asarray(positions)[WARMUP:], seconds

    return contestant


def cmdstan_on_normal(start: Array, draws: int) -> dict[str, Contestant]:
    """Nothing unless the variable CMDSTAN names an installation. The time is CmdStan's own, which
    leaves out starting the process, but not writing the draws to its CSV file."""
    if "CMDSTAN" not in os.environ:
        return {}
    import cmdstanpy

    logging.getLogger("cmdstanpy").disabled = True
    folder = cache_folder.folder() or mkdtemp()
    program = shutil.copy2(Path(__file__).with_name("normal.stan"), folder)
    model = cmdstanpy.CmdStanModel(stan_file=program)

    def contestant(seed: int) -> tuple[Array, float]:
        fit = model.sample(
            {"dim": len(start)},
            inits={"x": start},
            chains=1,
            seed=seed,
            iter_warmup=WARMUP,
            iter_sampling=draws,
            show_progress=False,
        )
        total = re.findall(r"([\d.]+) seconds \(Total\)", Path(fit.csv_files[0]).read_text("utf-8"))
        return fit.stan_variable("x"), float(total[0])

    info = model.exe_info()
    return {f"CmdStan {info['stan_version_major']}.{info['stan_version_minor']}": contestant}
