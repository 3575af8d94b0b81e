"""Between double quotes, TOML reads LaTeX's \\theta as a tab and "heta". That is refused."""

import re

from samplers.errors import InputError

_STRING_OR_COMMENT = re.compile(
    r"""#[^\n]*|'''.*?'{3,5}|'[^'\n]*'|"{3}(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\\n])*"?""", re.DOTALL
)
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[A-Za-z]+|.)", re.DOTALL)
# A new line or a tab may well come before a word, so for those two it takes a command's whole name.
_LATEX = re.compile(
    r"n(abla|e|eg|eq|ewline|[gl]eq|i|mid|onumber|orm|ot|otin|u)"
    r"|t(an|anh|au|ext[a-z]*|frac|herefore|heta|ilde|imes|o|op|riangle[a-z]*)"
)


def check_backslashes(toml: str) -> None:
    for string in _STRING_OR_COMMENT.finditer(toml):
        for escape in _ESCAPE.finditer(string[0]) if string[0].startswith('"') else ():
            if not _is_meant(escape[0][1:]):
                line = toml.count("\n", 0, string.start() + escape.start()) + 1
                raise InputError(
                    f"line {line}: between double quotes, the backslash of {escape[0]:.30} starts "
                    "an escape. Put the text in single quotes, or double the backslash"
                )


def _is_meant(code: str) -> bool:
    if code[0] in "nt":
        return not _LATEX.fullmatch(code)
    return bool(re.fullmatch(r'[bfr\\"\s]|[uU][0-9a-fA-F]{4,8}', code))
