"""The shape of the source, where import-linter's contracts cannot state it."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

from samplers.registry import SAMPLERS

ROOT = Path(__file__).parents[1]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("leapscope", "app", "sim", "samplers")
    for path in (ROOT / package).rglob("*.py")
}


def imports_of(module):
    """Its own modules, with those imported late or only for typing."""
    for node in ast.walk(ast.parse(SOURCES[module].read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield from {name if name in SOURCES else node.module} & SOURCES.keys()


IMPORTS = {module: set(imports_of(module)) for module in SOURCES}


def test_there_is_no_circle_of_imports_even_for_typing():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(SOURCES)


def test_only_the_registry_and_other_samplers_import_a_built_in_sampler():
    """A student's function is also a kind of file, which is opened and graded."""
    folders = {sampler.__module__ for sampler in SAMPLERS.values()} - {"samplers.function"}
    own = re.compile(rf"({'|'.join(map(re.escape, folders))})\b")
    users = {module for module, used in IMPORTS.items() if any(map(own.match, used))}
    assert {module for module in users if not own.match(module)} == {"samplers.registry"}
