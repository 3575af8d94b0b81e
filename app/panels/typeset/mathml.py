"""LaTeX as the MathML that ziamath lays out, with TeX's spacing, which the conversion loses."""

import re
from xml.etree.ElementTree import Element, fromstring

_MACRO = re.compile(r"\\(def|(re)?new(command|environment)|Declare)")  # it may expand without end
_LONGEST, _MOST_WORK = 4000, 2500
_RELATIONS, _SIGNS, _PRODUCTS = set("=<>≤≥≈≠∼∝←→↔∈"), set("+−±∓"), set("×÷·⋅")
_OPENINGS = set("([{,;") | _RELATIONS | _SIGNS | _PRODUCTS  # a sign after one of these is unary
_ROWS = ("math", "mrow", "mtd", "msqrt", "mstyle")


def mathml(latex: str, display: bool) -> Element:
    """Raises, with an error of any kind, if it is not LaTeX or would take long to lay out."""
    from ziamath.tex import tex2mml
    from ziamath.zmath import denamespace

    if len(latex) > _LONGEST or _MACRO.search(latex):
        raise ValueError(latex)
    latex = re.sub(r"\\sim\b", "∼", latex).replace("′", "'")
    tree = denamespace(fromstring(tex2mml(latex, inline=not display)))
    if _work(tree) > _MOST_WORK:
        raise ValueError(latex)
    for element in tree.iter():
        if element.tag in _ROWS and len(element) > 1:  # alone, as in 1{,}000, a sign has no space
            _space(element)
        elif element.text in ("∑", "∏", "∫"):
            element.set("stretchy", "false")
        elif element.tag == "mover" and re.fullmatch(".\u0302", "".join(element.itertext())):
            element[1].text = "ˆ"  # a letter's hat, which does not widen
        elif element.tag == "mtable":
            element.attrib.setdefault("columnspacing", "0.7em")
    return tree


def _work(element: Element) -> int:
    """ziamath lays each row out twice, so every level of nesting doubles the time."""
    return 1 + (1 + (element.tag in _ROWS)) * sum(map(_work, element))


def _space(row: Element) -> None:
    texts = [each.text or "x" for each in row]
    for at, (element, text) in enumerate(zip(row, texts, strict=True)):
        if element.tag not in ("mi", "mo"):
            continue
        is_first = at == 0 or texts[at - 1] in _OPENINGS or row[at - 1].get("form") == "prefix"
        if text in _RELATIONS:
            left = right = 0.26
        elif text in _SIGNS or text in _PRODUCTS:
            left = right = 0.0 if is_first else 0.2
        elif text == ",":
            left, right = 0.0, 0.2
        elif text.isalpha() and len(text) > 1:  # a function's name
            is_called = any("".join(each.itertext())[:1] == "(" for each in row[at + 1 : at + 2])
            left, right = 0.0 if is_first else 0.12, 0.0 if is_called else 0.17
        else:
            continue
        element.tag = "mo"
        element.attrib |= {"lspace": f"{left}em", "rspace": f"{right}em", "stretchy": "false"}
