import tomllib
from importlib.resources import files

import pytest

from app.lessons.format import Lesson
from app.panels.typeset.outlines import outline
from samplers.markup import pieces

LESSONS = [path for path in files("resources").joinpath("lessons").iterdir() if path.is_file()]


def texts(values):
    if isinstance(values, str):
        yield values
    elif isinstance(values, list):
        yield from (text for each in values for text in texts(each))
    elif isinstance(values, dict):
        yield from texts([each for key, each in values.items() if key not in ("scene", "models")])


@pytest.mark.parametrize(
    ("head", "is_typeset"), [({}, False), ({"version": 1}, False), ({"version": 2}, True)]
)
def test_dollars_hold_formulas_only_in_a_lesson_that_says_version_2(head, is_typeset):
    values = tomllib.loads(
        files("resources").joinpath("lessons/05-repeats.toml").read_text("utf-8")
    )
    lesson = Lesson.of(title="Prices", pages=values["pages"], **head)
    assert any(piece.is_formula for piece in pieces(lesson.marked(r"$\alpha$"))) == is_typeset


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.name)
def test_every_formula_of_a_built_in_lesson_is_typeset(path):
    values = tomllib.loads(path.read_text("utf-8"))
    lesson = Lesson.model_construct(**values)
    for text in texts(values):
        for words, is_formula, is_display in pieces(lesson.marked(text)):
            assert outline(words, is_display) if is_formula else "$" not in words, words
