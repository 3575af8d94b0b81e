from itertools import takewhile

import cmdstanpy
import numpy as np
import pytest

from samplers.errors import Cancelled, InputError
from samplers.registry import SAMPLERS
from sim.formats.load import load
from sim.formats.stan_csv.writing import stan_paths, write_stan
from sim.progress import Progress
from sim.report import analyse
from tests.support.runs import kept, kept_statistic, sampled


def exported(folder, **settings):
    run = sampled(200, chains=3, **settings)
    write_stan(folder / "fit.csv", run, run.length, Progress())
    return run, cmdstanpy.from_output_files(sorted(map(str, folder.iterdir())))


@pytest.mark.parametrize(
    "sampler",
    [name for name, kind in SAMPLERS.items() if not {"log_weight", "walker"} & {*kind.statistics}],
)
def test_cmdstanpy_loads_every_bit_of_every_samplers_draws(tmp_path, sampler):
    run, fit = exported(tmp_path, sampler=sampler)
    np.testing.assert_array_equal(fit.stan_variable("k_py").reshape(3, -1), kept(run, 1))
    log_density = fit.method_variables()["lp__"].T
    np.testing.assert_array_equal(log_density, kept_statistic(run, "log_density"))


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_arviz_finds_our_ess_and_divergences_through_cmdstanpy(tmp_path):
    import arviz

    run, fit = exported(tmp_path, target="funnel")
    data, report = arviz.from_cmdstanpy(fit), analyse(run)
    assert float(arviz.ess(data)["y"]) == pytest.approx(report.parameters[1].estimate.ess)
    assert int(data.sample_stats["diverging"].sum()) == report.divergences > 0


def test_no_file_is_replaced_unless_all_are_written(tmp_path):
    def cancel_late(share):
        if share > 0.5:
            raise Cancelled

    run, _ = exported(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(Cancelled):
        write_stan(tmp_path / "fit.csv", run, run.length - 100, Progress(cancel_late))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_chains_left_from_a_larger_run_are_not_mixed_in(tmp_path):
    exported(tmp_path)
    with pytest.raises(InputError, match="left from a run with more chains"):
        stan_paths(tmp_path / "fit.csv", 2)


@pytest.mark.parametrize(("metric", "name"), [("diagonal", "diag_e"), ("dense", "dense_e")])
def test_the_header_has_what_cmdstans_diagnose_reads(tmp_path, metric, name):
    run, _ = exported(tmp_path, target="correlated", max_depth=6, metric=metric)
    lines = (tmp_path / "fit_2.csv").read_text("utf-8").splitlines()
    assert {"# engine = nuts", "# max_depth = 6", f"# metric = {name}"} <= set(lines)
    first = next(n for n, line in enumerate(lines) if "of inverse mass matrix:" in line) + 1
    rows = [line[1:] for line in takewhile(lambda line: line[0] == "#", lines[first:])]
    inverse = np.loadtxt(rows, delimiter=",")
    assert inverse.shape == ((2, 2) if metric == "dense" else (2,))
    variances = np.diag(inverse) if metric == "dense" else inverse
    np.testing.assert_allclose(variances, run.learnt_scales(1)[1][-1] ** 2)


@pytest.mark.parametrize(("metric", "name"), [("diagonal", "diag_e"), ("dense", "dense_e")])
def test_an_opened_fit_is_written_again_with_its_metric(tmp_path, metric, name):
    exported(tmp_path, target="correlated", metric=metric)
    fit = load([tmp_path / "fit_1.csv"])
    write_stan(tmp_path / "again.csv", fit, fit.length, Progress())
    again = tmp_path / "again_1.csv"
    assert f"# metric = {name}" in again.read_text("utf-8")
    np.testing.assert_array_equal(load([again]).inverse_metric(0), fit.inverse_metric(0))
