"""A Jupyter notebook's code as one Python text. None of it is run."""

import ast
import json
import re
import textwrap
import warnings

_PYTHON_CELLS = ("time", "timeit", "capture", "prun", "writefile")  # magics whose body is Python
_TIMED = re.compile(r"(?m)^([ \t]*)%time[ \t]+")
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:[%!?].*|[\w.]+\?+[ \t]*|\w+ *= *[%!].*)$")
_DEFINES = re.compile(r"(?m)^\s*def\s+(step|sample)\b")


def script_of(notebook: str) -> tuple[str, tuple[tuple[int, int], ...]]:
    """The text, and for each code cell its number among all cells and the line that heads it."""
    lines, cells = list[str](), []
    for number, cell in enumerate(json.loads(notebook)["cells"], start=1):
        if cell["cell_type"] == "code":
            lines.append(f"# cell {number}")
            cells.append((number, len(lines)))
            lines += _python("\n".join(re.split("\r\n?", "".join(cell["source"])))).split("\n")
    return "\n".join(lines) + "\n", tuple(cells)


def _python(cell: str) -> str:
    """Line for line. A cell that is not Python becomes a comment, unless it defines the sampler."""
    magic = re.match(r"\s*%%(\w+)", cell)
    if not magic or magic[1] in _PYTHON_CELLS:
        # A line may also start with % inside brackets, so the cell is first tried as it is.
        for text in (cell, _MAGIC.sub(r"\1pass", _TIMED.sub(r"\1", cell))):
            if _parses(text := textwrap.dedent(text)):
                return text
        if _DEFINES.search(text):
            return text
    return textwrap.indent(cell, "# ")


def _parses(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
