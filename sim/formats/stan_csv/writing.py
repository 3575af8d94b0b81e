"""Kept draws as CmdStan lays them out: a CSV file per chain, each with its config file."""

import csv
import json
import re
from collections.abc import Collection, Sequence
from itertools import count, cycle
from pathlib import Path
from typing import NamedTuple, TextIO

from samplers.errors import InputError
from sim.draws import Draws, Origin
from sim.formats.atomic import replacing_all
from sim.formats.draws_csv.writing import chain_rows
from sim.formats.outputs import STAN_CONFIG, STAN_CSV, Output
from sim.formats.tables.writing import cell
from sim.progress import Progress

_LAYOUT = {"stan_major_version": "2", "stan_minor_version": "37", "stan_patch_version": "0"}
_EVERY_SAMPLER = {"lp__": "log_density", "accept_stat__": "acceptance"}
_HAMILTONIAN = {
    "stepsize__": "step_size",
    "treedepth__": "tree_depth",
    "n_leapfrog__": "evaluations",
    "divergent__": "divergent",
    "energy__": "energy",
}


class _Metric(NamedTuple):
    rows: list[list[float]]  # of its inverse: one for a diagonal, and none where it is unknown
    is_dense: bool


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


def stan_outputs(path: Path | None, chains: int, statistics: Collection[str]) -> list[Output]:
    """For the guard. Draws that Stan's files cannot hold are refused."""
    if path is None:
        return []
    _check_unweighted(statistics)
    return list(zip(stan_paths(path, chains), cycle((STAN_CSV, STAN_CONFIG))))


def _check_unweighted(statistics: Collection[str]) -> None:
    """Stan's files hold chains of one unweighted point."""
    if "walker" in statistics:
        raise InputError(
            "Stan's files have no place for walkers, and its tools would overstate the ESS; "
            "write the draws file, which has a walker column"
        )
    if "log_weight" in statistics:
        raise InputError(
            "Stan's files have no place for weights, and these draws are wrong without theirs; "
            "write the draws file, which has a log_weight column"
        )


def write_stan(path: Path, draws: Draws, stop: int, progress: Progress) -> None:
    """No file is replaced until all are written."""
    _check_unweighted(draws.statistics)
    paths = stan_paths(path, draws.chains)
    with replacing_all(paths) as drafts:
        for chain, table, config in zip(count(), drafts[::2], drafts[1::2]):
            metric = _metric(draws, chain)
            settings = _config(draws, chain, stop, metric, paths[2 * chain].name)
            config.write_text(json.dumps(settings, indent=2) + "\n", "utf-8")
            with table.open("w", newline="", encoding="utf-8") as file:
                _write_chain(file, draws, chain, stop, metric, progress)


def _pair(path: Path, chain: int) -> tuple[Path, Path]:
    stem = f"{path.stem}_{chain + 1}"
    return path.with_name(f"{stem}.csv"), path.with_name(f"{stem}_config.json")


def _metric(draws: Draws, chain: int) -> _Metric:
    inverse = draws.inverse_metric(chain) if "energy" in draws.statistics else None
    rows = [] if inverse is None else inverse.reshape(-1, inverse.shape[-1]).tolist()
    return _Metric(rows, draws.origin.settings.get("metric") == "dense" or len(rows) > 1)


def _config(draws: Draws, chain: int, stop: int, metric: _Metric, name: str) -> dict[str, object]:
    """Stan has no MH or rejection sampler. Its `fixed_param` is the layout with no dynamics."""
    algorithm: dict[str, object] = {"value": "fixed_param"}
    given = draws.origin.settings.get
    if "energy" in draws.statistics:
        # CmdStanPy needs a depth limit for any HMC. Plain HMC's depth is 0, and so never meets 1.
        hmc = _dynamics(draws, metric)
        engine, depth = hmc.pop("engine"), hmc.pop("max_depth") or 1
        hmc["engine"] = {"value": engine, str(engine): {"max_depth": depth}}
        algorithm = {"value": "hmc", "hmc": hmc | {"metric": {"value": hmc["metric"]}}}
    sample = {
        "num_samples": stop - draws.warmup,
        "num_warmup": draws.warmup,
        "save_warmup": False,
        "thin": 1,
        "adapt": {"engaged": given("adapt", False)},
        "algorithm": algorithm,
        "num_chains": 1,
    }
    settings = {**draws.origin.settings, "chains": draws.chains, "broken": [*draws.origin.broken]}
    if model := settings.pop("model", None):
        settings["data"] = Path(model.data_file).name or None
    return _LAYOUT | {
        "model_name": _model_name(draws.origin),
        "method": {"value": "sample", "sample": sample},
        "id": chain + 1,
        "random": {"seed": given("seed")},
        "output": {"file": name, "sig_figs": 17},
        "leapscope": {name: value for name, value in settings.items() if value is not None},
    }


def _dynamics(draws: Draws, metric: _Metric) -> dict[str, object]:
    """Stan's names for the settings of a Hamiltonian sampler. A unit metric is a diagonal one."""
    given = draws.origin.settings.get
    return {
        "engine": "nuts" if "tree_depth" in draws.statistics else "static",
        "max_depth": given("max_depth"),
        "metric": "dense_e" if metric.is_dense else "diag_e",
        "stepsize": given("step_size"),
    }


def _model_name(origin: Origin) -> str:
    words = [origin.settings.get(name) for name in ("target", "sampler")]
    words += [f"BROKEN_{switch}" for switch in origin.broken]
    return re.sub(r"\W", "_", "_".join(filter(None, words))) or "draws"


def _columns(names: Sequence[str]) -> dict[int, str]:
    """By place: as Stan's files have them, `Z.2.3` for `Z[2,3]`, with the first index fastest."""
    variables: dict[str, list[tuple[list[int], int]]] = {}
    for place, name in enumerate(names):
        match = re.fullmatch(r"(.+)\[(\d+(?:,\d+)*)\]", name)
        variable, indices = (match[1], match[2].split(",")) if match else (name, [])
        variables.setdefault(variable, []).append(([*map(int, reversed(indices))], place))
    return {
        place: cell(".".join([variable, *map(str, reversed(indices))]))
        for variable, elements in variables.items()
        for indices, place in sorted(elements)
    }


def _write_chain(
    file: TextIO, draws: Draws, chain: int, stop: int, metric: _Metric, progress: Progress
) -> None:
    given, has_dynamics = draws.origin.settings.get, "energy" in draws.statistics
    statistics = _EVERY_SAMPLER | (_HAMILTONIAN if has_dynamics else {})
    notes = _LAYOUT | {
        "model": _model_name(draws.origin),
        "method": "sample",
        "num_samples": stop - draws.warmup,
        "num_warmup": draws.warmup,
        "save_warmup": 0,
        "thin": 1,
        "engaged": int(given("adapt", False)),
        "delta": given("target_acceptance"),
        "algorithm": "hmc" if has_dynamics else "fixed_param",
        **(_dynamics(draws, metric) if has_dynamics else {}),
        "id": chain + 1,
        "seed": given("seed"),
        "leapscope_sampler": given("sampler"),
        "leapscope_broken": " ".join(draws.origin.broken) or "none",
    }
    for name, value in notes.items():
        if value is not None:  # a fit's own words must start no line or cell
            file.write(f"# {name} = {re.sub(r'[^-+_.0-9A-Za-z]', ' ', str(value))}\n")
    writer = csv.writer(file, lineterminator="\n")
    columns = _columns(draws.names)
    writer.writerow([*statistics, *columns.values()])
    if has_dynamics and "step_size" in draws.statistics:
        step_size = draws.read_statistic(chain, stop - 1, stop, "step_size")[0]
        file.write(f"# Adaptation terminated\n# Step size = {step_size}\n")
        if metric.rows:
            kind = "Elements" if metric.is_dense else "Diagonal elements"
            file.write(f"# {kind} of inverse mass matrix:\n")
            file.writelines(f"# {', '.join(map(repr, row))}\n" for row in metric.rows)
    for known, values in chain_rows(draws, chain, stop, list(statistics.values()), progress):
        writer.writerow(
            [*(0 if each == "" else each for each in known), *(values[at] for at in columns)]
        )
    sampling, warming = draws.seconds(chain, stop)
    file.write(
        f"# \n#  Elapsed Time: {warming:.6f} seconds (Warm-up)\n"
        f"#                {sampling:.6f} seconds (Sampling)\n"
        f"#                {warming + sampling:.6f} seconds (Total)\n# \n"
    )
