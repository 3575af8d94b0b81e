import subprocess
import sys

import pytest
from PIL import Image

from app.cli.main import main
from sim.studies import tuning

SMALL = ["--seeds", "2", "--evaluations", "2000"]


@pytest.fixture
def leapscope(command, rows_of):
    """Runs a command that must succeed, and gives what it printed and the rows of its CSV."""

    def leapscope(*arguments):
        outcome = command(*arguments, *SMALL, "--csv", "out.csv")
        assert outcome.status == 0, outcome.err
        return outcome.out, rows_of("out.csv")

    return leapscope


def test_compare_writes_the_best_first_and_names_it(leapscope):
    printed, rows = leapscope("compare", "--gradient", "forward-difference")
    assert list(rows[0])[:8] == [
        *("rank", "sampler", "tuning", "ess_per_s", "ess_per_s_low", "ess_per_s_high"),
        *("ess_per_evaluation", "verdict"),
    ]
    speeds = [float(row["ess_per_s"]) for row in rows if row["rank"]]
    assert speeds == sorted(speeds, reverse=True)
    assert [bool(row["rank"]) for row in rows] == [
        row["verdict"].startswith(("sound", "doubtful")) for row in rows
    ]
    assert [row["gradient"] for row in rows] == ["forward-difference"] * 7
    assert rows[0]["rank"] == "1"
    assert (rows[0]["tied"] == "true") == (rows[1]["rank"] == "1")
    assert rows[0]["sampler"] in printed.splitlines()[-1].lower().split(",")[0]


def test_compare_takes_a_formula(leapscope):
    printed, rows = leapscope("compare", "--formula", "-(x^2 + y^2)/2 + sin(3*x)")
    assert "on -(x^2 + y^2)/2 + sin(3*x)" in printed
    assert rows[0]["formula"].startswith("'-")  # so that a spreadsheet does not run it


def test_audit_writes_a_row_for_each_claim(leapscope, qapp, tmp_path):
    _, rows = leapscope("audit", "--figure", tmp_path / "audit.svg")
    assert list(rows[0])[:5] == ["claim", "statement", "seeds", "share_holding", "verdict"]
    assert [(row["claim"], row["seeds"]) for row in rows] == [(n, "2") for n in "1234"]
    assert "★ 75.5" in (tmp_path / "audit.svg").read_text("utf-8")


def test_a_bare_sweep_varies_the_tuning_on_the_robot(leapscope, monkeypatch):
    monkeypatch.setattr(tuning, "STEPS", (2,))
    printed, rows = leapscope("sweep")
    assert [row["sampler"] for row in rows] == ["mh"] * 15 + ["hmc"] * 11 + ["nuts"]
    assert "on robot, for each tuning" in printed


def test_the_dimension_sweep_draws_its_figure(leapscope, qapp, tmp_path):
    printed, rows = leapscope("sweep", "dimension", "--figure", tmp_path / "figure.png")
    assert {row["target"] for row in rows} == {"normal"}
    assert "Rejection gives out at" in printed
    assert len(Image.open(tmp_path / "figure.png").getcolors(10**6)) > 100


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("compare --seeds 0", "seeds"),
        ("compare --evaluations 999999999", "evaluations"),
        ("compare --threads 0", "threads"),
        ("compare --target nowhere", "unknown name"),
        ("compare --figure plot.gif", ".png, .svg or .pdf"),
        ("audit --seeds 1000000", "seeds"),
        ("audit --csv missing/audit.csv", "no folder"),
        ("audit --target funnel --gradient exact", "does not apply"),
        ("sweep sideways", "tuning or dimension"),
        ("sweep dimension --target robot", "only normal"),
        ("sweep dimension --dim 8", "leave --dim out"),
    ],
)
def test_bad_input_exits_with_2_and_its_cause(arguments, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as ending:
        main(arguments.split())
    assert ending.value.code == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_commands_load_neither_qt_nor_numba_until_they_run():
    code = "import sys, app.cli.studies; print({'PySide6', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"
