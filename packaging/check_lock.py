"""Fails if this environment holds a package that requirements.lock does not pin, which is what
happens when a dependency is added to pyproject.toml alone."""

from importlib.metadata import distributions

from outside import ROOT, expect
from packaging.utils import canonicalize_name

lines = (ROOT / "requirements.lock").read_text("utf-8").splitlines()
pinned = {line.partition("==")[0] for line in lines} | {"leapscope", "pip"}
loose = {canonicalize_name(package.name) for package in distributions()} - pinned
expect(not loose, f"requirements.lock pins every package (unpinned: {sorted(loose)})")
