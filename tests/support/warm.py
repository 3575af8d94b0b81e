"""A pytest plugin. It compiles the kernels before xdist starts its workers, each of which would
otherwise compile them all on a cold cache."""

from importlib import import_module
from pkgutil import resolve_name

import pytest


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    from samplers.registry import SAMPLERS
    from sim.targets.registry import TARGETS

    for sampler in SAMPLERS.values():
        import_module(sampler.module)
    for name, target in TARGETS.items():
        if name != "formula":  # which is never kept on disk
            resolve_name(target.builder)(**target.defaults)
