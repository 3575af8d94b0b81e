import json

import cmdstanpy
import pytest

from sim.models.examples import examples

SCHOOLS = examples()["Eight schools, non-centred"]
DERIVED = """parameters { cholesky_factor_corr[2] L; vector[30] x; }
model { L ~ lkj_corr_cholesky(2); x ~ std_normal(); }
generated quantities {
  real one = 1;
  real root = sqrt(x[2]);
  real endless = positive_infinity();
}"""


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return name

    return save


def test_a_model_gives_its_table_and_files_under_stans_names(command, rows_of, saved):
    data = saved("two.json", json.dumps({"J": 2, "y": [1, 2], "sigma": [1, 1]}))
    files = "--csv", "m.csv", "--draws-csv", "d.csv"
    outcome = command("sample", "--model", SCHOOLS, "--data", data, "--draws", 100, *files)
    names = ["mu", "tau", "z[1]", "z[2]", "theta[1]", "theta[2]"]
    assert [row["parameter"] for row in rows_of("m.csv")] == names
    assert list(rows_of("d.csv")[0])[2:8] == names
    assert f"on {SCHOOLS.name} with two.json" in outcome.out
    assert "True" not in outcome.out


def test_constant_and_discrete_quantities_raise_no_alarm_and_infinite_ones_are_named(
    command, saved
):
    outcome = command("sample", "--model", saved("a.stan", DERIVED))
    assert outcome.err.startswith("warning: Use the estimates with care: not finite (root).\n")
    assert "kept root and endless from being checked" in outcome.err
    assert "worst of 30" in outcome.out
    assert outcome.out.index("x[") < outcome.out.index("endless")


def test_what_a_python_model_prints_stays_out_of_the_table(command, saved):
    text = "parameters = 1\ndef log_density(x):\n    print('hello')\n    return -x @ x"
    outcome = command("sample", "--model", saved("a.py", text), "--draws", 10, "--warmup", 0)
    assert "hello" not in outcome.out
    assert "leapscope diagnose, with the same flags" in outcome.err


def test_random_generated_quantities_do_not_hide_a_stuck_chain(command):
    tuning = "--sampler", "mh", "--step-size", 1e6, "--draws", 50, "--start", "2,0.5,1"
    outcome = command("sample", "--model", examples()["A regression"], *tuning)
    assert "never moved" in outcome.err


def test_the_worst_parameter_comes_first(command, saved):
    text = "parameters { vector[25] a; vector[3] b; } model { a ~ std_normal(); "
    text += (
        "b[1] ~ std_normal(); b[2] ~ std_normal(); b[3] ~ cauchy(0, 1); b[3] ~ cauchy(900, 1); }"
    )
    lines = command("sample", "--model", saved("a.stan", text)).out.splitlines()
    assert lines[4].startswith("b[3], worst of 3")


def test_central_differences_are_announced_only_where_they_are_used(command, rows_of, saved):
    model = "--model", saved("a.py", "parameters = ['x']\nlog_density = lambda x: -x[0] ** 2")
    short = "--draws", 20, "--warmup", 20, "--csv", "m.csv"
    assert "central differences" not in command("sample", *model, *short, "--sampler", "mh").err
    assert "central differences" in command("sample", *model, *short).err
    assert rows_of("m.csv")[0]["gradient"] == "central-difference"


@pytest.mark.parametrize("study", [["compare"], ["sweep", "tuning"]])
def test_a_study_takes_a_model(command, rows_of, study):
    size = "--seeds", 2, "--evaluations", 1000
    outcome = command(*study, "--model", examples()["A regression"], *size, "--csv", "s.csv")
    assert (outcome.status, "on regression.stan" in outcome.out) == (0, True)
    assert {row["target"] for row in rows_of("s.csv")} == {"regression.stan"}
    assert {row["sampler"] for row in rows_of("s.csv") if row["verdict"] == "failed"} <= {
        "rejection"
    }


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--model", "bad.stan"], "bad.stan, line 2: "),
        (["--model", "absent.stan"], "absent.stan: No such file"),
        (["--model", "notes.txt"], "a Stan program (.stan) or a Python file (.py)"),
        (["--model", "bad.stan", "--target", "banana"], "--target or --model, not both"),
        (["--model", "bad.stan", "--formula", "-x^2"], "--formula or --model, not both"),
        (["--data", "a.json"], "data: applies only to a model"),
        (["--target", "model"], "give a Stan program or a Python file"),
    ],
)
def test_bad_input_gets_one_line(command, saved, arguments, words):
    saved("bad.stan", "parameters {\n real x }")
    outcome = command("sample", *arguments)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert words in outcome.err


def test_exports_keep_a_matrix_and_a_parameter_called_energy(command, rows_of, saved, tmp_path):
    text = 'parameters = ["energy", "Z[1,1]", "Z[1,2]", "Z[2,1]", "Z[2,2]"]\n'
    text += "log_density = lambda x: -x @ x"
    still = "--sampler", "mh", "--step-size", 1e-6, "--start", "9,1,2,3,4", "--warmup", 0
    files = "--draws", 5, "--draws-csv", "d.csv", "--stan-csv", "s.csv"
    command("sample", "--model", saved("a.py", text), *still, *files)
    row = rows_of("d.csv")[0]
    assert (round(float(row["energy"])), row["energy__"], row["chain__"]) == (9, "", "1")
    fit = cmdstanpy.from_output_files(sorted(map(str, tmp_path.glob("s_*"))))
    assert fit.stan_variable("Z")[0].round().tolist() == [[1, 2], [3, 4]]


def test_a_table_s_labels_are_shown_with_intervals_and_files_keep_their_numbers(
    command, tmp_path, rows_of
):
    program = "data { int N; int J; array[N] int<lower=1, upper=J> g; vector[N] y; }"
    program += "parameters { vector[J] a; } model { y ~ normal(a[g], 1); }"
    (tmp_path / "m.stan").write_text(program, "utf-8")
    (tmp_path / "t.csv").write_text("g,y\nEton,10\nBath,20\n", "utf-8")
    outcome = command("diagnose", "m.stan", "t.csv", "--draws", 100, "--csv", "out.csv")
    assert "J = 2, the labels of g" in outcome.err
    header, _, bath = outcome.out.splitlines()[2:5]
    shown, row = dict(zip(header.split(), bath.split(), strict=False)), rows_of("out.csv")[0]
    assert (shown["Parameter"], row["parameter"]) == ("a[Bath]", "a[1]")
    for name in ("q5", "q50", "q95"):
        assert float(shown[name]) == pytest.approx(float(row[name]), abs=0.01)
