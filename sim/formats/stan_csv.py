"""A run's kept draws as CmdStan lays them out: a CSV file per chain, each with its config file."""

import csv
import json
from collections.abc import Callable
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from samplers.errors import InputError
from sim.formats.atomic import replacing
from sim.spec import RunSpec

if TYPE_CHECKING:
    from sim.run import Run

_LAYOUT = {"stan_major_version": "2", "stan_minor_version": "37", "stan_patch_version": "0"}
_EVERY_SAMPLER = {"lp__": "log_density", "accept_stat__": "acceptance"}
_HAMILTONIAN = {
    "stepsize__": "step_size",
    "treedepth__": "tree_depth",
    "n_leapfrog__": "evaluations",
    "divergent__": "divergent",
    "energy__": "energy",
}


def stan_paths(path: Path, chains: int) -> list[Path]:
    """For `fit.csv`: `fit_1.csv`, `fit_1_config.json`, `fit_2.csv` and so on."""
    if not path.stem or "," in path.stem:  # a config file lists its CSV files between commas
        raise InputError(f"cannot write {path}: Stan's files need a name, with no comma in it")
    if (stale := _pair(path, chains)[1]).exists():
        raise InputError(
            f"cannot write {path}: {stale.name} is left from a run with more chains, and would be "
            "read as part of this one; choose another name"
        )
    return [each for chain in range(chains) for each in _pair(path, chain)]


def write_stan(
    path: Path, run: "Run", stop: int, tell: Callable[[float], None] = lambda _: None
) -> None:
    """No file is replaced until all are written."""
    paths = stan_paths(path, run.spec.chains)
    with ExitStack() as stack:
        drafts = [stack.enter_context(replacing(each)) for each in paths]
        for chain, table, config in zip(count(), drafts[::2], drafts[1::2]):
            settings = _config(run.spec, chain, stop - run.warmup, paths[2 * chain].name)
            config.write_text(json.dumps(settings, indent=2) + "\n", "utf-8")
            with table.open("w", newline="", encoding="utf-8") as file:
                _write_chain(file, run, chain, stop, tell)


def _pair(path: Path, chain: int) -> tuple[Path, Path]:
    stem = f"{path.stem}_{chain + 1}"
    return path.with_name(f"{stem}.csv"), path.with_name(f"{stem}_config.json")


def _config(spec: RunSpec, chain: int, draws: int, name: str) -> dict[str, Any]:
    """Stan has no MH or rejection sampler. Its `fixed_param` is the layout with no dynamics."""
    algorithm: dict[str, Any] = {"value": "fixed_param"}
    if spec.euler is not None:
        # CmdStanPy needs a depth limit for any HMC. Plain HMC's depth is 0, and so never meets 1.
        engine = "nuts" if spec.max_depth else "static"
        limit = {"value": engine, engine: {"max_depth": spec.max_depth or 1}}
        algorithm = {"value": "hmc", "hmc": {"engine": limit, "stepsize": spec.step_size}}
    sample = {
        "num_samples": draws,
        "num_warmup": spec.warmup_draws,
        "save_warmup": False,
        "thin": 1,
        "adapt": {"engaged": spec.adapts},
        "algorithm": algorithm,
        "num_chains": 1,
    }
    return _LAYOUT | {
        "model_name": _model_name(spec),
        "method": {"value": "sample", "sample": sample},
        "id": chain + 1,
        "random": {"seed": spec.seed},
        "output": {"file": name, "sig_figs": 17},
        "leapscope": spec.model_dump(mode="json", exclude_none=True) | {"broken": spec.broken},
    }


def _model_name(spec: RunSpec) -> str:
    words = [spec.target, spec.sampler, *(f"BROKEN_{switch}" for switch in spec.broken)]
    return "_".join(words).replace("-", "_")


def _write_chain(
    file: TextIO, run: "Run", chain: int, stop: int, tell: Callable[[float], None]
) -> None:
    from sim.formats.draws_csv import pieces  # loads Numba

    spec, track, draws = run.spec, run.tracks[chain], stop - run.warmup
    has_dynamics = spec.euler is not None
    statistics = _EVERY_SAMPLER | (_HAMILTONIAN if has_dynamics else {})
    notes = _LAYOUT | {
        "model": _model_name(spec),
        "method": "sample",
        "num_samples": draws,
        "num_warmup": run.warmup,
        "save_warmup": 0,
        "thin": 1,
        "algorithm": "hmc" if has_dynamics else "fixed_param",
        "id": chain + 1,
        "seed": spec.seed,
        "leapscope_sampler": spec.sampler,
        "leapscope_broken": " ".join(spec.broken) or "none",
    }
    file.writelines(f"# {name} = {value}\n" for name, value in notes.items())
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow([*statistics, *run.target.parameters])
    if has_dynamics:
        step_size = track.store.statistic("step_size", stop - 1, stop)[0]
        file.write(f"# Adaptation terminated\n# Step size = {step_size}\n")
    for start, end in pieces(run, stop):
        tell((chain + (start - run.warmup) / draws) / spec.chains)
        columns = [(1 * track.store.statistic(n, start, end)).tolist() for n in statistics.values()]
        writer.writerows(zip(*columns, *run.positions(chain, start, end).T.tolist(), strict=True))
    warming, sampling = track.totals.warmup_seconds, track.seconds_until(stop)
    file.write(
        f"# \n#  Elapsed Time: {warming:.6f} seconds (Warm-up)\n"
        f"#                {sampling:.6f} seconds (Sampling)\n"
        f"#                {warming + sampling:.6f} seconds (Total)\n# \n"
    )
