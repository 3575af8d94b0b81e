import random

import pytest

from app.export.picture import save_picture
from app.panels.typeset import outlines
from app.panels.typeset.paragraph import Paragraph
from samplers.markup import formula, with_formulas

SENTENCE = with_formulas(r"So $H - H_0 = 0.25$, and it weighs $\exp(H_0 - H) = 0.779$ in the end.")


def shown(text, width=300):
    paragraph = Paragraph(text)
    paragraph.resize(width, paragraph.heightForWidth(width))
    return paragraph


def test_formulas_wrap_whole_and_never_overlap(qapp):
    sizes = [box.size() for box in shown(SENTENCE, 900).block.formula_boxes]
    assert len(sizes) == 2
    for width in range(170, 420, 10):
        paragraph = shown(SENTENCE, width)
        first, second = paragraph.block.formula_boxes
        assert [first.size(), second.size()] == sizes
        assert not first.intersects(second)
        assert paragraph.rect().toRectF().contains(first.united(second))
        assert not paragraph.is_clipped


def test_a_paragraph_knows_when_it_is_clipped(qapp):
    paragraph = shown(SENTENCE, 200)
    paragraph.resize(200, paragraph.height() - 5)
    assert paragraph.is_clipped
    assert shown(SENTENCE, 40).is_clipped


def test_text_that_is_not_marked_is_shown_as_it_is(qapp):
    paragraph = shown(r"<b>$\alpha$</b> costs $5")
    assert paragraph.text() == r"<b>$\alpha$</b> costs $5"
    assert not paragraph.block.formula_boxes


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{",
        "x^",
        r"\left(",
        r"\text{日本}",
        r"\def\a{\a\a}\a",
        "{1+" * 40 + "x" + "}" * 40,
        " ",
    ],
)
def test_what_cannot_be_typeset_is_shown_as_text(qapp, latex):
    paragraph = shown("It is " + formula(latex))
    paragraph.grab()
    assert paragraph.text().startswith("It is")
    assert not paragraph.block.formula_boxes


@pytest.mark.parametrize(
    "shape", ["p = (#.##, -#.#)", r"\frac{#.#}{##} 2", "x^{##}_{##}", r"\sqrt[##]{#.#}", "e^{#.#}"]
)
def test_a_formula_with_new_digits_is_drawn_as_if_it_were_laid_out_afresh(qapp, shape):
    digits = random.Random(0)
    for _ in range(4):
        latex = "".join(str(digits.randrange(10)) if each == "#" else each for each in shape)
        afresh = [mark.place.map(mark.path) for mark in outlines._marks(latex, False)]
        points = [path.elementAt(at) for path in afresh for at in range(path.elementCount())]
        path = outlines.outline(latex).path
        assert path.elementCount() == len(points)
        for at, point in enumerate(points):
            assert abs(path.elementAt(at).x - point.x) + abs(path.elementAt(at).y - point.y) < 0.06


def test_a_vector_file_gets_curves_and_not_pixels(qapp, tmp_path):
    save_picture(shown(SENTENCE), tmp_path / "words.svg")
    text = (tmp_path / "words.svg").read_text("utf-8")
    assert "<image" not in text
    assert text.count("<path") >= 2
