"""Stan's NUTS and nutpie, each with its defaults, on the library that gives us our gradient."""

import ctypes
import gc
import json
from time import process_time
from typing import Any, NamedTuple

import numpy as np
import stanli

from benchmarks.posteriors.database import Problem
from samplers.core.records import Array

DRAWS = 1000
_LIBRARY = str(stanli._runtime_lib_path())
_POLL_SECONDS = 1.0


class Fit(NamedTuple):
    """Seconds and gradients cover everything after the model is loaded."""

    draws: Array  # chain × kept draw × parameter of the program's `parameters` block
    seconds: float
    gradients: int
    divergences: int


def start_clock() -> float:
    """A full collection of the process's garbage can take longer than a run, and is no tool's."""
    gc.collect()
    gc.freeze()
    return process_time()


def _payload(posterior: Problem) -> str:
    """The data, with the program inside it as stanli's BridgeStan interface wants."""
    mir = stanli.stan_to_mir(posterior.text)
    program = {"build_id": stanli.build_id(), "mir": mir, "name": "model"}
    return json.dumps(posterior.data | {"__stanli": program})


def declared(posterior: Problem) -> int:
    """How many numbers the `parameters` block holds. Every tool reports those first."""
    library = ctypes.CDLL(_LIBRARY)
    library.bs_model_construct.restype = ctypes.c_void_p
    model = ctypes.c_void_p(library.bs_model_construct(_payload(posterior).encode(), 1, None))
    count = library.bs_param_num(model, False, False)
    library.bs_model_destruct(model)
    return int(count)


def stan(posterior: Problem, seed: int, chains: int) -> Fit:
    model = stanli.Model(stan_code=posterior.text, data=posterior.data, seed=seed)
    began = start_clock()
    fit = model.sample(chains=chains, seed=seed, parallel_chains=1, refresh=0, save_warmup=True)
    seconds = process_time() - began
    columns = [fit.draws(name)[:, -DRAWS:] for name in fit.names[: declared(posterior)]]
    steps, divergent = fit.sampler_stats[..., 4], fit.sampler_stats[:, -DRAWS:, 5]
    return Fit(np.stack(columns, -1), seconds, int(steps.sum()), int(divergent.sum()))


def nutpie(
    posterior: Problem, seed: int, chains: int, low_rank: bool = False, limit: float = np.inf
) -> Fit | None:
    """None if it crashes, or is still running after `limit` CPU seconds. Making an ArviZ
    object of its draws is not charged to it."""
    from nutpie import _lib, sample
    from nutpie.compile_stan import CompiledStanModel

    library = _lib.StanLibrary(_LIBRARY)
    model = _lib.StanModel(library, {}, {}, {}, seed, _payload(posterior), None)
    compiled = CompiledStanModel({}, {}, "", None, library, model)
    began = start_clock()
    running = sample(
        compiled,
        chains=chains,
        cores=1,
        seed=seed,
        low_rank_modified_mass_matrix=low_rank,
        progress_bar=False,
        return_raw_trace=True,
        blocking=False,
    )
    trace = None
    while trace is None:
        try:
            trace = running.wait(timeout=_POLL_SECONDS)
        except TimeoutError:
            if process_time() - began > limit:
                running.cancel()
                return None
        except BaseException as error:  # a panic in Rust is no `Exception`
            if isinstance(error, KeyboardInterrupt):
                raise
            return None
    seconds = process_time() - began

    tables, statistics = trace.get_arrow_trace()
    count = declared(posterior)
    draws = np.stack([_columns(table, count)[-DRAWS:] for table in tables])
    steps = sum(np.sum(table["n_steps"].to_pylist()) for table in statistics)
    divergent = sum(np.sum(table["diverging"].to_pylist()[-DRAWS:]) for table in statistics)
    return Fit(draws, seconds, int(steps), int(divergent))


def _columns(table: Any, count: int) -> Array:
    import pyarrow

    columns: list[Array] = []
    for column in pyarrow.record_batch(table).columns:
        if sum(block.shape[1] for block in columns) < count:
            flat = column.flatten() if hasattr(column, "flatten") else column
            columns.append(flat.to_numpy().reshape(len(column), -1))
    return np.hstack(columns)
