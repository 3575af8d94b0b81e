"""Files and notebooks as students save them."""

import ast

import pytest

from samplers.function.code import Code
from samplers.function.outline import demonstrations
from samplers.isolation.service import Fault
from tests.support.students import CHAIN, CLASS, notebook


def read(folder, name, text, encoding="utf-8"):
    (folder / name).write_text(text, encoding)
    return Code.read(folder / name)


def test_a_notebook_becomes_python_and_a_fault_names_its_cell(tmp_path):
    code = read(tmp_path, "a.ipynb", notebook("n = (7\n% 4)\nfiles = !ls\nnp.mean?", CLASS))
    ast.parse(code.text)
    line = code.text.split("\n").index("class Walk:") + 1
    assert code.evidence(Fault("error", line, "no")) == "cell 4, line 4: no"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_however_it_was_saved(tmp_path, encoding):
    assert read(tmp_path, "a.py", "# Größe\n" + CHAIN, encoding).text == "# Größe\n" + CHAIN


@pytest.mark.parametrize(
    ("text", "defaults"),
    [
        (
            "W = 2\ndef step(x, target, rng, w=W, on=True, *, a=-0.5, b='c'): ...",
            {"w": 2, "a": -0.5},
        ),
        ("def step(x, target, rng, w): ...\ndef sample(x, t, rng, n=10, w=0.1): ...", {"w": 0.1}),
        ("@dataclass\nclass A:\n  w: float = 3.0\n  def step(self, x, t, rng): ...", {"w": 3.0}),
        ("def step(x, target, rng, w=1e999):", {}),
    ],
)
def test_numeric_defaults_are_found_without_running_anything(text, defaults):
    assert Code("a.py", "a.py", text).defaults == defaults


def test_trials_of_the_sampler_are_passed_over_unless_it_needs_them():
    lines = ["def step(x, target, rng): return x + WIDTH", "def run(): return step(0, 0, 0)"]
    lines += ["WIDTH = 1", "chain = run()", "for x in range(9): step(x, 0, 0)", "WIDTH = run()"]
    assert sorted(it.lineno for it in demonstrations(ast.parse("\n".join(lines)))) == [4, 5]
