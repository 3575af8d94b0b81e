"""Tables as a model's data, however they were saved, and what is unclear in them."""

import re

import numpy as np
import pandas as pd
import pytest

import leapscope
from app.scenes.files import read_scene, write_scene
from app.scenes.format import Scene
from samplers.errors import InputError
from sim.models.source import Source
from sim.spec import RunSpec

GROUPS = "int N; int J; array[N] int<lower=1, upper=J> g; vector[N] y;"
REST = "parameters { vector[J] a; } model { a ~ normal(0, 10); y ~ normal(a[g], 1); }"
FRAME = pd.DataFrame(
    {
        "pupil": ["Ann", "Bo, Jr.", "Cy\nSmith", "Di", "Ed"],
        "g": ["Zürich 10", "St. Paul's", "#1", "Zürich 9", "St. Paul's"],
        "y": [40.5, -10.25, 0.0, 20.125, -12.0],
    }
)
VALUES = {"N": 5, "J": 4, "g": [4, 2, 1, 3, 2], "y": [*FRAME.y]}
PLAIN = FRAME[["g", "y"]]
FORMS = {
    "pandas": FRAME.to_csv(),
    "Excel, in German": FRAME.to_csv(sep=";", decimal=",", lineterminator=";\r\n").encode("cp1252"),
    "Unicode text": FRAME.to_csv(sep="\t", index=False).encode("utf-16"),
    "write.table": PLAIN.rename(index=lambda n: f"r{n}").to_csv(
        sep=" ", quoting=2, index_label=False
    ),
    "typed": "\ufeffEach y by its g\n\n# made up\n"
    + PLAIN.to_csv(index=False).replace(",", " , ")
    + ",\n",
    "capitals": PLAIN.rename(columns=str.upper).to_csv(index=False, lineterminator="\r"),
    "with its sizes": PLAIN.assign(N=5, J=[4, None, None, None, None]).to_csv(index=False),
    "pasted": PLAIN.to_csv().replace(". P", ".\xa0P", 1).replace("ü", "u\u0308"),
    "a data frame": FRAME.set_index("g"),
}


@pytest.fixture
def read(tmp_path):
    def source(table, data=GROUPS, rest=REST):
        if isinstance(table, str | bytes):
            content, table = table, tmp_path / "t.csv"
            table.write_bytes(content.encode() if isinstance(content, str) else content)
        return Source.read(tmp_path / "m.stan", table, f"data {{ {data} }} {rest}")

    return source


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_data(read, form):
    source = read(FORMS[form])
    assert source.values() == VALUES
    assert dict(source.labels)["J"].labels == ("#1", "St. Paul's", "Zürich 9", "Zürich 10")


@pytest.mark.parametrize(
    ("data", "table", "values"),
    [
        ("int T; vector[T - 1] y;", "y\n1,5\n2\n", {"T": 3, "y": [1.5, 2]}),
        ("int N; int K; matrix[N, K] X;", "X2,X1\n1,2\n3,4\n", {"K": 2, "X": [[2, 1], [4, 3]]}),
        ("int N; int M; vector[N] x; vector[M] y;", "x,y\n1,2\n3,\n", {"N": 2, "M": 1}),
        ("int N; array[N] int n;", "n\n5\n7\n", {"N": 2, "n": [5, 7]}),
        ("int N; array[N] int<lower=0, upper=1> y;", "y\nyes\nno\n", {"y": [1, 0]}),
        (GROUPS, "g,y\n2,0\n1,0\n2,0\n", {"J": 2, "g": [2, 1, 2]}),
        (GROUPS, "g,y,J\n3,0,5\n1,0,\n3,0,\n", {"J": 5, "g": [3, 1, 3]}),
        (GROUPS, "g,y\n2010,0\n999,0\n2010.0,0\n", {"J": 2, "g": [2, 1, 2]}),
        (GROUPS, "g,y\n0,0\n1,0\n", {"J": 2, "g": [1, 2]}),
        (GROUPS.replace("<lower=1, upper=J>", ""), "g,y\nb,0\na,0\n", {"J": 2, "g": [2, 1]}),
        (GROUPS + " vector[J] u;", "g,y,u\nb,0,7\na,0,5\nb,0,7\n", {"u": [5, 7]}),
        (GROUPS + " vector[J] u;", "g,y,u\nb,0,7\na,0,5\n", {"u": [5, 7]}),
        (GROUPS + " vector[J] u;", "g,y,u\n2,0,7\n2,0,5\n2,0,\n", {"J": 2, "u": [7, 5]}),
        (GROUPS + " array[N] int<upper=J> h;", "g,h,y\nb,c,0\nc,a,0\n", {"g": [2, 3], "h": [3, 1]}),
        (GROUPS, pd.DataFrame({"g": pd.Categorical([*"ab"], [*"bxa"]), "y": 0}), {"g": [2, 1]}),
    ],
)
def test_what_the_declarations_settle_is_worked_out(read, data, table, values):
    assert values.items() <= read(table, data).values().items()


@pytest.mark.parametrize(
    ("data", "table", "reason"),
    [
        (GROUPS, "g,y\na,1\nb,NA\nc,2\n", "y is missing in line 3"),
        (GROUPS, "g,y\na,1\n,2\nc,2\n", "g is missing in line 3"),
        (GROUPS, "g,y\na,1\nb,\n", "y is missing in line 3"),
        (GROUPS, FRAME.assign(y=FRAME.y.where(FRAME.y != 0)), "y is missing in row 3"),
        ("int N; vector[N] y;", "y\n1\n2\n\n3\n4\n", "line 4 is empty"),
        ("int N; vector[N] y;", "id,y\n1,5\n2,\n", "y is missing in line 3"),
        (GROUPS, "g,z\na,1\n", "no column gives y.*The table has g and z"),
        (GROUPS, "g,y,y\na,1,2\n", "more than one column could be y"),
        (GROUPS, "g,y\na,1,5\n", "line 2 has 3 cells"),
        (GROUPS, 'g,y\na,"1,250"\nb,2.5\n', "y is '1,250' in line 2"),
        (GROUPS, "g,y\n1,0\n2,0\nl,0\n", "g is 'l' in line 4"),
        (GROUPS, "g,y\n1,0\n3,0\n3,0\n", "never 2, so J is unclear"),
        (GROUPS, "g,y\nEton,0\neton,0\n", "both 'Eton' and 'eton'"),
        (GROUPS, "g,y\na,1\nb,2\nTotal,3\n", "line 4 looks like a total"),
        (GROUPS, "g,y,J\na,1,3\nb,2,3\n", "g should have 3 labels"),
        (GROUPS, "g,y\n", "no rows"),
        (GROUPS, "g;y\na;1.250\nb;980\n", "1.250 may mark decimals or thousands"),
        (GROUPS + " real s;", "g,y,s\na,1,1\nb,2,2\n", "s is declared as one number"),
        (GROUPS + " vector[J] u;", "g,y,u\nb,0,7\na,0,5\nb,0,\n", "one value for each g"),
        (GROUPS + " vector[J] u;", "g,y,u\nb,0,7\na,0,5\nb,0,8\n", "one value for each g"),
        ("int N; int J; array[N] int<lower=0, upper=J> y;", "y\n1\n2\n", "no column gives J"),
        ("int N; int K; matrix[N, K] X;", "X1,X3\n1,2\n", "skip or repeat"),
    ],
)
def test_a_gap_or_an_ambiguity_is_refused_by_name(read, data, table, reason):
    with pytest.raises(InputError, match=reason):
        read(table, data)


def test_an_ordinal_outcome_s_labels_are_not_put_in_alphabetical_order(read):
    data = "int N; int K; array[N] int<lower=1, upper=K> y;"
    rest = (
        "parameters { ordered[K - 1] c; } model { for (n in 1:N) y[n] ~ ordered_logistic(0, c); }"
    )
    with pytest.raises(InputError, match="y is ordinal"):
        read("y\nlow\nhigh\n", data, rest)
    frame = pd.DataFrame({"y": pd.Categorical(["high", "low"], ["low", "mid", "high"])})
    assert read(frame, data, rest).values() == {"N": 2, "K": 3, "y": [3, 1]}


def test_the_runtime_checks_what_was_read(read):
    with pytest.raises(InputError, match=r"y.*must be greater"):
        leapscope.model(read(FRAME, GROUPS.replace("vector", "vector<lower=0>")))


def test_labels_name_the_right_estimates_and_a_scene_keeps_the_data_without_its_file(
    read, tmp_path
):
    spec = RunSpec.of(model=read(FRAME.to_csv()))
    assert "N = 5, the rows of g" in spec.model.notices[0]
    write_scene(tmp_path / "s.leapscope", Scene(run=spec))
    assert not {"pupil", "Ann"} & set(
        re.findall(r"\w+", (tmp_path / "s.leapscope").read_text("utf-8"))
    )
    (tmp_path / "t.csv").unlink()
    assert read_scene(tmp_path / "s.leapscope").run.model.values() == VALUES
    run = leapscope.sample(spec.model, draws=300)
    for label, y in FRAME.groupby("g").y:
        row = leapscope.metrics(run)[run.index(f"a[{label}]")]
        assert row["mean"] == pytest.approx(y.sum() / (len(y) + 0.01), abs=4 * row["mcse"])


def test_a_python_model_gets_each_column_as_an_array(tmp_path):
    text = "parameters = ['m']\ndef log_density(x): return -((data['y'] - x[0]) ** 2).sum()"
    (tmp_path / "m.py").write_text(text, "utf-8")
    target = RunSpec.of(model=tmp_path / "m.py", data=FRAME).build_target()
    assert target.log_values(np.ones(1)) == pytest.approx(-((FRAME.y - 1) ** 2).sum())
