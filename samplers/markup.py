"""Words with formulas among them.

A text is a plain `str`, in which each formula's LaTeX stands between two of the code points that
Unicode keeps for a program's own use. So texts join as any strings do, and a name or a message is
never taken for mathematics, whatever dollars and backslashes it holds.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_INLINE, _DISPLAY, _END = "\ufdd0", "\ufdd1", "\ufdd2"
_TIE = "\u00a0"  # a space at which no line breaks
_FORMULA = re.compile(f"([{_INLINE}{_DISPLAY}])([^{_INLINE}-{_END}]*){_END}")
# As in Pandoc, so that "$5 and $10" are prices.
_DOLLARS = re.compile(r"\\\$|\$\$((?:\\.|[^$\\])+)\$\$|\$(?!\s)((?:\\.|[^$\\\n])+)(?<!\s)\$(?!\d)")
_POWER = re.compile(r"(?<=\d)e([+−-])0*(\d+)")
_FIGURES = re.compile(r"([0-9.,()∞…–−+ -]|(?<=\d)e(?=[+−-]\d))+")


class Piece(NamedTuple):
    text: str
    is_formula: bool = False
    is_display: bool = False  # a formula that has a line to itself


def formula(latex: str, display: bool = False) -> str:
    return f"{_DISPLAY if display else _INLINE}{latex}{_END}"


def with_formulas(text: str) -> str:
    r"""An author's text, in which $…$ and $$…$$ hold LaTeX, and \$ is a dollar."""

    def marked(found: re.Match[str]) -> str:
        display, inline = found.groups()
        return formula((display or inline).strip(), bool(display)) if display or inline else "$"

    return _DOLLARS.sub(marked, text)


def say(template: str, *values: object) -> str:
    """`with_formulas`, with a value for each %s. Within a formula, figures and points are typeset.
    Any other value, such as a point with its parameters' names, interrupts it, and stays as it is.
    """
    left, said = [str(value) for value in reversed(values)], ""
    for text, is_formula, is_display in _template(template):
        filled, *rest = text.split("%s")
        for after in rest:
            if not is_formula:
                filled += left.pop() + after
            elif is_figures(left[-1]):
                filled += _figures(left.pop()) + after
            else:
                said += _ended(filled) + (_TIE if filled.endswith(" ") else "")
                said += re.sub("(?<!,) ", _TIE, left.pop())
                said, filled = f"{said} " if after.startswith(" ") else said, after
        said += _ended(filled, is_display) if is_formula else filled
    assert not left, template
    return said


def listing(*lines: tuple[str, str]) -> tuple[tuple[str, str], ...]:
    """Pseudocode: each line's name, and its text `with_formulas`."""
    return tuple((name, with_formulas(text)) for name, text in lines)


def is_figures(text: str) -> bool:
    return bool(_FIGURES.fullmatch(text))


def pieces(text: str) -> list[Piece]:
    parts = _FORMULA.split(text)
    found = [Piece(parts[0])]
    for opening, latex, words in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        found += [Piece(latex, True, opening == _DISPLAY), Piece(words)]
    return [piece for piece in found if piece.text]


def plain(text: str) -> str:
    """With each formula spelt out on one line, in Unicode."""
    return _FORMULA.sub(lambda found: _spelt(found[2]), text).replace(_TIE, " ")


@lru_cache(maxsize=512)
def _template(template: str) -> list[Piece]:
    return pieces(with_formulas(template))


def _ended(latex: str, display: bool = False) -> str:
    return formula(latex.strip(), display) if latex.strip() else ""


def _figures(text: str) -> str:
    text = _POWER.sub(lambda found: rf"×10^{{{found[1].strip('+')}{found[2]}}}", text)
    return re.sub(r"(?<=\d),(?=\d)", "{,}", text)


_SPELLINGS = {
    **dict.fromkeys(("left", "right", "big", "Big", "!", "displaystyle", "textstyle"), ""),
    **dict.fromkeys(("text", "mathrm", "mathbf", "mathit", "mathsf", "operatorname", ","), ""),
    **dict.fromkeys((";", " ", "quad", "qquad"), " "),
    **{name: name for name in ("log", "exp", "min", "max", "sin", "cos", "tan", "det", "%", "_")},
    **{"\\": "; ", "{": "⦃", "}": "⦄", "top": "ᵀ", "sim": "~", "cdot": "·", "varepsilon": "ε"},
    **{name: "\\" + name for name in ("frac", "tfrac", "dfrac", "sqrt", "hat", "bar", "tilde")},
}
_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}
_SCRIPTS = {
    "_": dict(zip("0123456789+−ijkn", "₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙ", strict=True)),
    "^": dict(zip("0123456789+−dknᵀ", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵈᵏⁿᵀ", strict=True)),
}
_ARGUMENT = r"\s*(\{[^{}]*\}|[^\s{}\\])"
_INNERMOST = re.compile(
    rf"\\[td]?frac{_ARGUMENT}{_ARGUMENT}|(\\sqrt|\\hat|\\bar|\\tilde|[_^]){_ARGUMENT}"
)
_GROUP = re.compile(r"(?<![}_^])(?<!frac)(?<!sqrt)\{([^{}]*)\}")


@lru_cache(maxsize=512)
def _spelt(latex: str) -> str:
    text = re.sub(r"\\begin\{\w*matrix\}\s*", "[", latex.replace("-", "−"))
    text = re.sub(r"\s*\\end\{\w*matrix\}", "]", text).replace(" & ", ", ")
    text = re.sub(r"(?: (?=\\\\))?\\([A-Za-z]+|.) ?", _symbol, text)
    before = None
    while text != before:
        before, text = text, _INNERMOST.sub(_flattened, text)
        if text == before:
            text = _GROUP.sub(r"\1", text)
    text = text.translate(str.maketrans("⦃⦄‗ˆ", "{}_^", "{}"))
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _symbol(command: re.Match[str]) -> str:
    name, space = command[1], " " if command[0].endswith(" ") else ""
    if name in _SPELLINGS:
        return _SPELLINGS[name].replace("_", "‗") + space
    from latex2mathml.symbols_parser import convert_symbol

    code = convert_symbol("\\" + name)
    return (unicodedata.normalize("NFKC", chr(int(code, 16))) if code else name) + space


def _flattened(found: re.Match[str]) -> str:
    above, below, command, operand = (each and each.strip("{}") for each in found.groups())
    if command is None:
        return f"{_held(above)}/{_held(below)}"
    if command == r"\sqrt":
        return f"√{_held(operand)}"
    if command not in _SCRIPTS:
        return operand + _ACCENTS[command[1:]]
    if set(operand) <= _SCRIPTS[command].keys():
        return "".join(map(_SCRIPTS[command].__getitem__, operand))
    return {"_": "‗", "^": "ˆ"}[command] + _held(operand)


def _held(text: str) -> str:
    """In brackets, unless it is one number, one word or one call."""
    return text if re.fullmatch(r"−?[\w.,‗]*(\([^()]*\))?", text) else f"({text})"
