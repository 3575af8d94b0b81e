import re
from importlib.resources import files

import pytest

from app.export.pages.prose import prose
from app.export.pages.writer import page, write_page
from app.theme import LIGHT
from samplers.errors import InputError
from samplers.markup import with_formulas
from sim.formats.outputs import PAGE, check_outputs


def test_words_stay_text_and_code_is_set_apart():
    assert prose("<b> & `x<y`") == "&lt;b&gt; &amp; <code>x&lt;y</code>"


def test_a_formula_is_mathml():
    written = prose(with_formulas(r"so $\frac{a}{b} < 1$"))
    assert re.fullmatch(r"so <math.*<mfrac>.*a.*b.*</mfrac>.*&lt;.*</math>", written)


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<script>alert(1)</script>}",
        r"\href{javascript:alert(1)}{x}",
        r"\style{background:red}{x}",
        r"\frac{<img src=x onerror=alert(1)>",
    ],
)
def test_a_formula_brings_no_markup_of_its_own(latex):
    for tag in re.findall("<[^>]*>", prose(with_formulas(f"${latex}$"))):
        assert re.match("</?m", tag)
        assert not re.search(r"\b(href|style|src|onerror)=", tag)


def test_a_page_replaces_a_page_and_no_other_html(tmp_path):
    path = tmp_path / "index.html"
    write_page(path, page("page.html", title="<b>\udcff"))
    assert "<title>&lt;b&gt;?</title>" in path.read_text("utf-8")
    check_outputs([(path, PAGE)])
    path.write_text('<!doctype html>\n<html lang="en">My course', "utf-8")
    with pytest.raises(InputError, match="is not a page from Leapscope"):
        check_outputs([(path, PAGE)])


def test_a_page_has_the_colours_of_its_pictures():
    sheet = (files("resources") / "pages" / "page.css").read_text("utf-8")
    colours = dict(re.findall(r"--(\w+): (#\w+)", sheet))
    assert len(colours) > 5
    assert colours.items() <= vars(LIGHT).items()


def test_a_comma_stays_on_the_line_of_its_formula():
    assert re.fullmatch(
        r'<span class="tied"><math.*</math>,</span> so', prose(with_formulas("$x$, so"))
    )


def test_a_prime_is_not_raised_twice():
    primed, squared = (prose(with_formulas(each)) for each in ("$x'$", "$x^2$"))
    assert ("′" in primed, "<msup>" in primed, "<msup>" in squared) == (True, False, True)
