"""No command destroys an input, or a file of another kind."""

import pytest

CHAIN = "# stan_version_major = 2\nlp__,mu\n" + "".join(f"-1,0.{n}SEED\n" for n in range(9))
OURS = "chain,draw,mu,log_density,acceptance,evaluations\n1,1,0.SEED,-1,1,1\n"
FILES = {
    **{f"fit_{n}.csv": CHAIN.replace("SEED", str(n)) for n in (1, 2)},
    **{f"ours_{n}.csv": OURS.replace("SEED", str(n)) for n in (1, 2)},
    "m.stan": '#include "part.txt"\nparameters { real x; } model { x ~ normal(y, 1); }',
    "part.txt": "data { real y; }",
    "m.json": '{"y": 1}',
    "values.txt": '{"y": 2}',
    "ann.py": "def step(x, target, rng): return x",
    "bob.py": "def step(x, target, rng): return -x",
    "notes.png": "These are notes.",
    "scene.png": '{"run": {"target": "normal"}}',
}


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("diagnose --csv fit_1.csv fit_2.csv", "an input"),
        ("diagnose --draws-csv ours_1.csv ours_2.csv", "an input"),
        ("diagnose ours_1.csv --findings-csv fit_1.csv", "not a table of findings"),
        ("diagnose fit_*.csv --stan-csv fit.csv", "an input"),
        ("diagnose fit_1.csv --model m.stan --csv m.json", "an input"),
        ("diagnose m.stan --csv a.csv --findings-csv ./A.csv", "the same file"),
        ("diagnose m.stan --csv a_1.csv --stan-csv a.csv", "the same file"),
        ("sample --model m.stan --data values.txt --csv values.txt", "an input"),
        ("sample --model m.stan --draws-csv part.txt", "an input"),
        ("sample --sampler ann.py --csv ann.py", "an input"),
        ("sample --stan-csv fit.csv", "not a Stan CSV file from Leapscope"),
        ("grade --csv ann.py bob.py", "not a table of grades"),
        ("grade . --csv bob.py", "an input"),
        ("compare --samplers mh,ann.py --csv ann.py", "an input"),
        ("sweep --model m.stan --csv m.json", "an input"),
        ("audit --figure notes.png", "not a PNG"),
        ("poster --csv values.txt", "not a table of metrics"),
        ("render scene.png --out scene.png", "an input"),
    ],
)
def test_it_is_refused_and_nothing_changes(command, tmp_path, line, reason):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, "utf-8")
    outcome = command(*line.split())
    assert (outcome.status, reason in outcome.err) == (2, True), outcome.err
    assert {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()} == FILES


@pytest.mark.parametrize(
    "line",
    [
        "sample --target normal --draws 20 --csv a --draws-csv b --stan-csv c",
        "diagnose --target normal --draws 20 --csv a --findings-csv b",
        "compare --target normal --samplers mh --seeds 3 --evaluations 1000 --csv a",
    ],
)
def test_a_command_replaces_what_it_wrote_before(command, line):
    assert [command(*line.split()).status for _ in range(2)] == [0, 0]
