from pathlib import Path

import numpy as np
import pytest

from tests.support.runs import all_positions, sampled

METRICS = (
    "run,target,sampler,parameter,seed,chains,draws,warmup,step_size,steps,max_depth,adapt,metric,"
    "estimator,acceptance,iact,ess,ess_per_s,ms_per_sample,seconds,warmup_seconds,evaluations,"
    "gradients,mean,sd,mcse,true_mean,true_sd,ess_tail,r_hat,divergences,"
)
DRAWS = "chain,draw,k_px,k_py,log_density,acceptance,evaluations,tree_depth,divergent,energy"


def test_poster_computes_the_printed_figures_and_labels_the_quotations(command, rows_of):
    outcome = command("poster", "--csv", "poster.csv")
    rows = rows_of("poster.csv")
    assert [row["sampler"] for row in rows[::2]] == ["hmc", "mh", "nuts-slice", "rejection"]
    assert {(row["draws"], row["estimator"]) for row in rows} == {("300", "poster")}
    assert [round(float(row["ess"]), 1) for row in rows[:4]] == [61.9, 36.6, 7.7, 4.0]
    computed, quoted = (line for line in outcome.out.splitlines() if "39.1 / 75.5" in line)
    assert ("computed" in computed, "poster" in quoted, outcome.status) == (True, True, 0)


def test_sample_writes_the_metrics_and_every_bit_of_the_draws(command, rows_of):
    outcome = command("sample", "--draws", 200, "--csv", "m.csv", "--draws-csv", "d.csv")
    metrics, draws = rows_of("m.csv"), rows_of("d.csv")
    assert outcome.status == 0
    assert ",".join(metrics[0]).startswith(METRICS)
    assert ",".join(draws[0]).startswith(DRAWS)
    read = np.array([[float(row["k_px"]), float(row["k_py"])] for row in draws])
    np.testing.assert_array_equal(read.reshape(4, 200, 2), all_positions(sampled(200))[:, 1000:])
    first = metrics[0]
    assert float(first["mean"]) == pytest.approx(read[:, 0].mean())
    assert float(first["ess_per_s"]) == float(first["ess"]) / float(first["seconds"])
    assert int(first["evaluations"]) == sum(int(row["evaluations"]) for row in draws)


def test_an_undefined_value_is_an_empty_cell(command, rows_of):
    outcome = command("sample", "--sampler", "mh", "--chains", 1, "--csv", "m.csv")
    row = rows_of("m.csv")[0]
    assert (row["r_hat"], row["steps"], row["divergences"], row["gradients"]) == ("", "", "", "0")
    assert "needs two chains" in outcome.out
    assert "under the 100 needed" in outcome.err


def test_a_typed_gamma_has_mean_and_variance_three(command, rows_of):
    command("sample", "--formula", "2*log(x) - x - y^2/2", "--draws", 5000, "--csv", "m.csv")
    x = rows_of("m.csv")[0]
    assert (float(x["true_mean"]), float(x["true_sd"]) ** 2) == pytest.approx((3, 3), abs=1e-3)
    assert abs(float(x["mean"]) - 3) < 4.5 * float(x["mcse"])
    # A gamma of shape 3 has a kurtosis of 5, so its sample variance has variance 4σ⁴ / n.
    effective = min(float(x["ess"]), float(x["ess_tail"]))
    assert abs(float(x["sd"]) ** 2 - 3) < 4.5 * 6 / effective**0.5


def test_exports_keep_a_formula_as_text_and_name_a_broken_switch(command, rows_of):
    flags = ("--sampler", "hmc", "--euler", "--draws", 5, "--csv", "m.csv", "--draws-csv", "d.csv")
    command("sample", "--formula", "-(x^2 + y^2)/2", *flags)
    assert rows_of("m.csv")[0]["formula"] == "'-(x^2 + y^2)/2"
    assert rows_of("m.csv")[0]["broken"] == rows_of("d.csv")[0]["broken"] == "euler"


def test_a_flag_with_no_effect_is_pointed_out(command):
    outcome = command("sample", "--sampler", "mh", "--metric", "dense", "--steps", 3, "--draws", 9)
    assert "--metric needs --adapt" in outcome.err
    assert "--steps does not apply to mh" in outcome.err


def test_a_name_may_start_with_a_tilde(command, rows_of):
    command("sample", "--draws", 9, "--csv", "~draft.csv")
    assert len(rows_of("~draft.csv")) == 2


@pytest.mark.parametrize("start", ["0.5,-1", "0.5, −1", "(0.5 -1)", " 0.5; -1 "])
def test_a_start_is_read_as_people_type_it(command, rows_of, start):
    command("sample", "--target", " Normal", "--start", start, "--draws", 5, "--csv", "m.csv")
    assert rows_of("m.csv")[0]["start"] == "(0.5, -1.0)"


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--draws 0", "draws: should be at least 1"),
        ("--draws 100000000", "a run holds at most 20,000,000 draws"),
        ("--chains -1", "chains: should be greater than or equal to 1"),
        ("--chains 65", "chains: should be less than or equal to 64"),
        ("--step-size 0", "step_size: should be greater than 0"),
        ("--step-size nan", "step_size: should be a finite number"),
        ("--sampler hmc --steps 0", "steps: should be greater than or equal to 1"),
        ("--threads 0", "threads: should be at least 1"),
        ("--target robt", "unknown name 'robt'; choose from robot"),
        ("--sampler magic", "unknown name 'magic'; choose from rejection"),
        ("--start 1,2,3", "start: the target needs 2 numbers"),
        ("--start nan,0", "start.0: should be a finite number"),
        ("--start -1e200,0", "start: the density is zero there"),
        ("--formula z+x", "z"),
        ("--formula x+y", "improper"),
        ("--formula x --target normal", "not both"),
        ("--csv nowhere/m.csv", "there is no folder nowhere"),
        ("--draws-csv .", "it is a folder"),
        ("--csv a.csv --draws-csv a.csv", "the same file"),
    ],
)
def test_bad_input_exits_2_with_one_line_that_names_the_cause(command, tmp_path, flags, complaint):
    outcome = command("sample", *flags.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.startswith("error: ")
    assert complaint in outcome.err
    assert not list(tmp_path.iterdir())


def test_a_csv_that_excel_opens_meanwhile_costs_neither_the_table_nor_any_data(
    command, rows_of, monkeypatch
):
    def replace(draft, path, plain=Path.replace):
        if path.name == "m.csv":
            raise PermissionError(13, "Access is denied")
        return plain(draft, path)

    monkeypatch.setattr(Path, "replace", replace)
    outcome = command("sample", "--draws", "1e2", "--csv", "m.csv", "--draws-csv", "d.csv")
    assert (outcome.status, len(rows_of("m (2).csv")), len(rows_of("d.csv"))) == (2, 2, 400)
    assert "Bulk ESS" in outcome.out
    assert "m (2).csv" in outcome.err


def test_flags_are_read_as_they_are_typed(command, rows_of):
    flags = {"--draws": "2 000", "--warmup": "1,000", "--step-size": "5e−1", "--metric": "Dense"}
    assert (
        command("sample", *sum(flags.items(), ()), "--chains", "1.0", "--csv", "m.csv").status == 0
    )
    row = rows_of("m.csv")[0]
    found = [row[name] for name in ("draws", "warmup", "initial_step_size", "metric")]
    assert found == ["2000", "1000", "0.5", "dense"]
