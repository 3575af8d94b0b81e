import pytest

from app.state.cured_text import marked_lines, with_includes
from sim.findings.finding import Line
from sim.models.source import Source

MAIN = "parameters {\n  #include x.stan\n}\nmodel {\n#include prior.stan\n  x ~ normal(1, 2);\n}\n"


@pytest.fixture
def model(tmp_path):
    files = {
        "x": "real x;\n",
        "prior": "// A prior\n#include deep.stan\n",
        "deep": "x ~ std_normal();",
    }
    for name, text in (files | {"main": MAIN}).items():
        (tmp_path / f"{name}.stan").write_text(text, "utf-8")
    return Source.read(tmp_path / "main.stan")


def test_a_line_is_marked_at_its_include_and_follows_unsaved_edits(model, tmp_path):
    deep, own = Line(str(tmp_path / "deep.stan"), 1, ""), Line(model.file, 6, "")
    assert marked_lines(model, [deep, own], MAIN) == {5: deep, 6: own}
    assert marked_lines(model, [deep, own], "\n\n" + MAIN.replace("1, 2", "1, 3")) == {7: deep}


def test_a_cure_writes_out_only_the_includes_that_it_changes(model):
    whole = model.stan_text().text
    assert with_includes(model, whole.replace("1, 2", "1, 3")) == MAIN.replace("1, 2", "1, 3")
    text = with_includes(model, cured := whole.replace("real x", "real<offset=1> x"))
    assert ("#include x.stan" in text, "#include prior.stan" in text) == (False, True)
    assert model.edited(text).stan_text().text == cured
