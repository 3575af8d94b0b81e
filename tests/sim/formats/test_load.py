"""A run's exports opened again, and fits measured and judged like runs."""

import math
import subprocess
import sys

import numpy as np
import pytest

import leapscope
from samplers.errors import InputError
from sim.formats.draws_csv.writing import write_draws
from sim.formats.stan_csv.writing import write_stan
from sim.posterior import Posterior
from sim.progress import Progress
from sim.report import analyse
from sim.spec import RunSpec

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")
FIGURES = ("parameter", "mean", "sd", "mcse", "ess", "ess_tail", "r_hat", "chains", "draws")
DYNAMICS = ("acceptance", "evaluations", "divergences", "e_bfmi", "mean_tree_depth")


@pytest.fixture(scope="module")
def run():
    return leapscope.sample("funnel", sampler="nuts", draws=200, seed=1)


def cells(draws, columns):
    return [[row[name] for name in columns] for row in leapscope.metrics(draws)]


def said(row):
    return {name for name, value in row.items() if value is not None and value == value}


def test_our_own_files_give_the_run_s_figures(run, tmp_path):
    write_draws(tmp_path / "draws.csv", run, run.length, Progress())
    write_stan(tmp_path / "fit.csv", run, run.length, Progress())
    for paths in ("draws.csv", "fit_?.csv"):
        fit = leapscope.load(sorted(tmp_path.glob(paths)))
        assert (fit.notices, fit.growing) == ((), False)
        assert cells(fit, FIGURES + DYNAMICS) == cells(run, FIGURES + DYNAMICS)
        assert leapscope.metrics(fit)[0]["warmup_evaluations"] is None


def test_draws_that_were_broken_on_purpose_stay_marked(tmp_path):
    run = leapscope.sample("normal", sampler="hmc", draws=20, euler=True, skip_metropolis=True)
    write_draws(tmp_path / "draws.csv", run, run.length, Progress())
    write_stan(tmp_path / "fit.csv", run, run.length, Progress())
    for fit in (leapscope.load(tmp_path / name) for name in ("draws.csv", "fit_1.csv")):
        assert (fit.origin.broken.keys(), fit.notices) == (run.origin.broken.keys(), ())


def test_a_run_comes_back_whole_from_arviz_and_from_its_file(run, tmp_path):
    data = run.to_arviz()
    data.to_netcdf(str(tmp_path / "fit.nc"))
    settings = ("target", "sampler", "seed", "warmup", "adapt", "step_size", "warmup_evaluations")
    assert np.array_equal(data.sample_stats.diverging, run.statistic("divergent", run.warmup, 9999))
    for fit in (leapscope.load(data), leapscope.load(tmp_path / "fit.nc")):
        assert np.array_equal(fit.positions(1, 0, 9999), run.positions(1, 0, 9999))
        assert cells(fit, FIGURES + DYNAMICS + settings) == cells(
            run, FIGURES + DYNAMICS + settings
        )


def test_arrays_regain_their_shapes_in_arviz():
    z = np.random.default_rng(0).normal(size=(2, 9, 2, 3))
    column_major = {f"Z.{i + 1}.{j + 1}": z[..., i, j] for j in range(3) for i in range(2)}
    data = leapscope.load(column_major | {"part[2]": z[..., 0, 0]}).to_arviz()
    assert np.array_equal(data.posterior["Z"], z)
    assert np.array_equal(leapscope.load(data)["part[2]"], z[..., 0, 0])


def test_without_arviz_the_message_says_how_to_get_it(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "arviz", None)
    with pytest.raises(ImportError, match="pip install arviz"):
        run.to_arviz()


def test_cells_are_empty_where_a_fit_does_not_say(run):
    (row,) = leapscope.metrics(leapscope.load(mu=run[run.names[0]]))
    assert said(row) - {"warnings"} == {*FIGURES, "run", "estimator", "iact", "q5", "q50", "q95"}


def test_a_thinned_fit_claims_no_cost(write):
    rows = "".join(f"-1,0.5,7,{math.sin(draw)}\n" for draw in range(9))
    head = "# stan_version_major = 2\n# thin = 5\nlp__,stepsize__,n_leapfrog__,mu\n"
    (row,) = leapscope.metrics(leapscope.load(write(head + rows)))
    assert said(row) & {"step_size", "evaluations", "ess_per_evaluation"} == {"step_size"}


@pytest.mark.parametrize("scale", [1.0, 1.3])
def test_a_fit_is_judged_by_the_names_of_its_parameters(scale):
    exact = np.random.default_rng(0).normal(size=(4, 1000, 3))
    fit = leapscope.load(other=exact[..., 0] + 5, x=exact * [1, scale, 1])
    posterior = Posterior(fit, RunSpec.of(target="normal", dim=3).build_target())
    assert [each.name for each in analyse(posterior).biased] == ["x[2]"] * (scale != 1)
    assert [row["true_sd"] for row in leapscope.metrics(fit)] == [None] * 4
    assert [row["true_sd"] for row in leapscope.metrics(fit, "normal", dim=3)] == [None, 1, 1, 1]
    with pytest.raises(InputError, match=r"has no x4\. Its parameters are other, x\[1\]"):
        leapscope.metrics(fit, "normal", dim=4)


def test_modes_follow_the_order_of_the_fit_s_parameters():
    target = RunSpec.of(target="mixture").build_target()
    fit = leapscope.load(dict.fromkeys(target.parameters[::-1], np.zeros((1, 5))))
    own, matched = target.truth.modes, Posterior(fit, target).truth.modes
    assert np.array_equal(matched.membership(matched.centres), own.membership(own.centres))


def test_reading_parameters_together_changes_no_figure(run, monkeypatch):
    together = cells(run, FIGURES)
    monkeypatch.setattr("sim.draws._READ_AT_ONCE", 1)
    assert cells(run, FIGURES) == together


def test_measuring_a_table_imports_nothing_slow(write):
    path = write("mu\n" + "\n".join(str(math.sin(draw)) for draw in range(9)))
    slow = "{'arviz_stats', 'scipy.stats', 'h5py', 'pandas'}"
    measure = f"leapscope.metrics(leapscope.load({str(path)!r}))"
    code = f"import leapscope, sys; {measure}; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"


def test_an_array_comes_back_whole_by_its_name():
    given = np.random.default_rng(0).normal(size=(2, 30, 3, 4))
    fit = leapscope.load(beta=given)
    np.testing.assert_array_equal(fit["beta"], given)
    np.testing.assert_array_equal(fit["beta[2,3]"], given[..., 1, 2])
    with pytest.raises(InputError, match="no parameter 'bet'"):
        fit["bet"]
