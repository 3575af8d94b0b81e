"""Turns a formula as typed, pasted or written in LaTeX into the grammar's plain spelling.

Every replacement is as long as what it replaces, so that a complaint's column stays true.
"""

import difflib
import math
import re
import unicodedata

from sim.targets.formula.functions import SPELLINGS

CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
CALLED = "|".join(sorted(SPELLINGS, key=len, reverse=True))
NAMED = "|".join(["x", "y", *CONSTANTS])
FRACTIONS = "½⅓⅔¼¾⅕⅙⅛"
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹ˣʸ⁻"

_LOOKALIKES = str.maketrans("−–—‐‑·⋅∙•×∗÷⁄∕ˆ∣", "-----******///^|")
_REPLACEMENTS = {
    r"^ *=|; *$|\$|\\[][(),;:! ]": "",
    r"\b((np|jnp|numpy|math|torch|scipy|sp|special|pm|pt|jax|nn)\.)+": "",
    r"(?<=[^\d.])\.(?=[*/^])": "",  # x.^2
    r"\\(left|right|bigg?[lr]?|q?quad|displaystyle)(?![a-z])": "",
    r"\\(?:operatorname|mathrm|mathit|text|rm) *\{ *([a-z][a-z0-9]*) *\}": r" \1",
    r"\\(cdot|times|ast)(?![a-z])": "*",
    r"\\div(?![a-z])": "/",
    r"\\([lr]?vert|mid)(?![a-z])": "|",
    r"\\(?=[{}])": "",
    r"\\[dt]?frac *(\d) *(\d)": r"(\1/\2)",
    r"\\[dtc]frac(?![a-z])": r"\\frac",
    r"\\[dt]binom(?![a-z])": r"\\binom",
    r"\\sqrt *\[ *([1-9]) *\]": r"\\root\1",
    r"\\?log_(?:\{(2|10)\}|(2|10))": r"log\1\2",
    r"\\?log_(\{e\}|e(?![a-z]))": "log",
    rf"\\(?!binom)(?=({CALLED}|pi)(?![a-z]))": "",
    r"\b(pi|e)\(\)": r"\1",  # as in Stan
}
_COMMANDS = r"frac|binom|root"
_DISTRIBUTION = (
    r"~|\\sim\b|target *\+=|\b\w+_(lu?p[dm]f|lc?cdf)\b|\b\w+\.(log_?)?(p[dm]f|cdf|sf|prob)\b|"
    r"\b(d(l?norm|gamma|beta|exp|t|cauchy|unif|binom|pois|logis|weibull|chisq|nbinom|mvnorm)"
    r"|normal|normpdf|n|mathcal)(?= *[({])"
)
_HINTS = {
    _DISTRIBUTION: (
        "a formula has no named distributions. Write the log density out, as in -x^2/2, "
        "or write a model and open it with --model FILE.stan"
    ),
    r"[<>≤≥]|\\(le|ge)q?\b|\b(if|ifelse|where)\b": (
        "a formula has no conditions; to confine it to x > 0, add 0*log(x)"
    ),
    r",[ a-z._]+=": "arguments go by position, with no names; for a log, write log(…)",
    r"=(?!.*=)": "type only the right-hand side, with no “=”",
    r"(sin|cos|tan)h? *(\^ *[{(]? *-|⁻)": "for an inverse write asin, acos or atan",
}
_COMMON = "exp, log, sqrt, abs, sin, cos, tanh, erf, Phi, lgamma, inv_logit and log_sum_exp"


class Fault(Exception):
    """A complaint, and the index of the character that it is about."""


def tidied(text: str) -> str:
    """The text in plain spelling, in which every name is known."""
    tidy = "".join(map(_plain, text)).translate(_LOOKALIKES)
    for pattern, plain in _REPLACEMENTS.items():
        tidy = re.sub(pattern, lambda found: found.expand(plain).ljust(len(found[0])), tidy)  # noqa: B023
    for pattern, hint in _HINTS.items():
        if found := re.search(pattern, tidy):
            raise Fault(hint, found.start())
    if found := re.search(r"(?<![A-Za-z_])phi|[φϕ]", text):
        raise Fault("for the normal distribution function write Phi or Φ", found.start())
    if found := re.search(rf"\\(?!{_COMMANDS})[a-z]*", tidy):
        raise Fault(f"unknown command “{found[0][:30]}”; {_hint(found[0][1:])}", found.start())
    for word in re.finditer(
        rf"(?!\d)[^\W{RAISED}{FRACTIONS}]+", re.sub(r"\\[a-z]{4}m?", _gap, tidy)
    ):
        if not re.fullmatch(rf"(?>{CALLED}|{NAMED}|\d)+", word[0]):
            raise Fault(f"unknown name “{word[0][:30]}”; {_hint(word[0])}", word.start())
    return tidy


def _gap(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _plain(character: str) -> str:
    if character.isspace() or unicodedata.category(character) == "Cf":
        return " "
    usual = unicodedata.normalize("NFKC", character).lower()
    is_raised = unicodedata.decomposition(character).startswith("<super>")
    return usual if len(usual) == 1 and not is_raised else character


def _hint(name: str) -> str:
    if close := difflib.get_close_matches(name, SPELLINGS, 1, 0.85):
        return f"did you mean {close[0]}?"
    return f"the parameters are x and y; there are also pi, e and functions such as {_COMMON}"
