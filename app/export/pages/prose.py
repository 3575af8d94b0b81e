"""The app's words as HTML: `code` in its own type, and formulas as MathML."""

import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from markupsafe import Markup

from app.panels.typeset.mathml import mathml
from samplers.markup import Piece, formula, pieces, plain

_CODE = re.compile(r"`([^`\n]+)`")
_MARKS = re.compile(r"[.,;:?!)]+")  # which a browser would let begin a line, after a formula
# An author's LaTeX can ask for links and styles, so only what lays a formula out is kept.
_TAGS = re.compile(
    "math|m(i|n|o|text|space|row|frac|sqrt|root|style|padded|phantom|sub|sup|subsup|under|over"
    "|underover|table|tr|td)"
)
_ATTRIBUTES = re.compile(
    "display(style)?|scriptlevel|mathvariant|form|fence|stretchy|[lr]space|(min|max)size|width"
    "|accent(under)?|linethickness|movablelimits|largeop"
)


def prose(text: str) -> Markup:
    written, before = list[Markup](), Piece("")
    for piece in pieces(text):
        if piece.is_formula:
            written.append(_formula(piece.text, piece.is_display))
        elif before.is_formula and not before.is_display and (mark := _MARKS.match(piece.text)):
            written[-1] = Markup('<span class="tied">{}{}</span>').format(written[-1], mark[0])
            written.append(_words(piece.text[mark.end() :]))
        else:
            written.append(_words(piece.text))
        before = piece
    return Markup().join(written)


def _words(text: str) -> Markup:
    forms = Markup("{}"), Markup("<code>{}</code>")
    return Markup().join(forms[at % 2].format(part) for at, part in enumerate(_CODE.split(text)))


@lru_cache(maxsize=512)
def _formula(latex: str, is_display: bool) -> Markup:
    """What is not LaTeX is spelt out, as it is in the window."""
    try:
        tree = mathml(latex, is_display)
    except Exception:
        return Markup.escape(plain(formula(latex)))
    return _written(tree)


def _written(element: Element) -> Markup:
    tag = element.tag if _TAGS.fullmatch(element.tag) else "mrow"
    if tag == "msup" and set("".join(element[-1].itertext())) <= set("′″‴"):
        tag = "mrow"  # a prime is raised already, and a browser would raise it again
    kept = (pair for pair in element.attrib.items() if _ATTRIBUTES.fullmatch(pair[0]))
    attributes = Markup().join(Markup(' {}="{}"').format(*pair) for pair in kept)
    text = element.text or ""
    if tag == "mtext":  # a browser would drop the spaces at its ends
        text = text.replace(" ", "\N{NO-BREAK SPACE}")
    inside = Markup().join([text, *map(_written, element)])
    return Markup("<{0}{1}>{2}</{0}>").format(tag, attributes, inside)
