import pytest

from app.lessons.backslashes import check_backslashes
from app.scenes.files import read_lesson
from samplers.errors import InputError


@pytest.mark.parametrize("quotes", ['"', '"""'])
@pytest.mark.parametrize(
    "name", ["theta", "frac", "nabla", "nu", "beta", "rho", "sigma", "upsilon"]
)
def test_latex_in_double_quotes_is_named_with_its_line(tmp_path, quotes, name):
    path = tmp_path / "lesson.toml"
    path.write_text(f"# it's\ntitle = {quotes}The \\{name} of it{quotes}", "utf-8")
    with pytest.raises(InputError, match=rf"line 2: .* backslash of \\{name} "):
        read_lesson(path)


def test_escapes_that_are_meant_and_latex_in_single_quotes_pass():
    text = r"""a = "One.\n\nnext\ttab \"quoted\" \\theta \u03b8eta"  # "\theta"
b = '"\theta"'
c = '''it's "\frac"
'''
"""
    check_backslashes(text)
    with pytest.raises(InputError, match="line 5"):
        check_backslashes(text + r'd = "\tau"')
