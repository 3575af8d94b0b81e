"""A table is a model's data or a fit, by what its columns are called."""

import pytest
from PySide6.QtWidgets import QLabel

from app.window.kinds import sort_files
from tests.app.window.test_fits import open_files

PROGRAM = """data { int N; int J; array[N] int<lower=1, upper=J> g; vector[N] y; }
parameters { vector[J] a; } model { y ~ normal(a[g], 1); }"""


@pytest.mark.parametrize("order", [["m.stan", "t.csv"], ["t.csv", "m.stan"]])
def test_a_table_opened_after_or_before_its_model_is_its_data(user, tmp_path, order):
    (tmp_path / "m.stan").write_text(PROGRAM, "utf-8")
    (tmp_path / "m.json").write_text('{"N": 1, "J": 1, "g": [1], "y": [0]}', "utf-8")
    (tmp_path / "t.csv").write_text("g;y\nEton;1,5\nBath;2\nEton;0,5\n", "utf-8")
    (tmp_path / "fit.csv").write_text("a[1],a[2]\n0.1,0.4\n0.3,0.2\n", "utf-8")
    model, table, fit = dropped = [tmp_path / name for name in ("m.stan", "t.csv", "fit.csv")]
    assert sort_files(dropped)[1] == {"model": [model], "data": [table], "fit": [fit]}
    assert sort_files([model, table])[0].title == "Models"
    user.keep_only("model")
    for names in order:
        open_files(user, *(tmp_path / name for name in names.split()))
    user.until(
        lambda: user.workspace.draws and user.workspace.draws.labels == ("a[Bath]", "a[Eton]")
    )
    user.workspace.play(False)
    assert "Bath = 1 and Eton = 2" in user.panel("model").note.findChild(QLabel).text()
    open_files(user, tmp_path / "fit.csv")
    assert user.window.fits.current.names == ("a[1]", "a[2]")
