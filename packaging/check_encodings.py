"""Fails if text is read or written with no encoding, which on Windows means a local code page.
Ruff's PLW1514 sees this only where it knows a path's type, and misses `(a / b).read_text()`."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

_PLACES = {"read_text": 0, "write_text": 1}  # of the encoding among the arguments


def _lacks_encoding(call: ast.Call) -> bool:
    keywords = {each.arg: each.value for each in call.keywords}
    if "encoding" in keywords or None in keywords:
        return False
    name = getattr(call.func, "attr", None)
    if name in _PLACES:
        return len(call.args) <= _PLACES[name]
    if name == "open":  # many things have an `open`, but a path's is given a mode
        mode = getattr(keywords.get("mode") or next(iter(call.args), None), "value", None)
        is_text = isinstance(mode, str) and set(mode) <= set("rwxat+")
        return is_text and len(call.args) < 3
    is_process = name in ("run", "Popen", "check_output")
    return is_process and bool(keywords.keys() & {"text", "universal_newlines"})


def faults(source: str) -> Iterator[int]:
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    return (call.lineno for call in calls if _lacks_encoding(call))


if __name__ == "__main__":
    root = Path(__file__).parents[1]
    folders = ("leapscope", "app", "sim", "samplers", "tests", "benchmarks", "packaging", "docs")
    files = [root / "launch.py", *(path for it in folders for path in (root / it).rglob("*.py"))]
    found = [f"{file}:{line}" for file in files for line in faults(file.read_text("utf-8"))]
    sys.exit("\n".join(f"{place}: give an encoding" for place in found) or None)
