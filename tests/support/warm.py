"""A pytest plugin. It compiles the kernels before xdist starts its workers, each of which would
otherwise compile them all on a cold cache."""

from pkgutil import resolve_name

import pytest


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    from samplers.registry import SAMPLERS
    from sim.run import Run
    from sim.spec import RunSpec
    from sim.targets.registry import TARGETS

    for sampler in SAMPLERS:  # a kernel compiles when its first stepper is made
        Run(RunSpec.of(sampler=sampler, target="normal", chains=1))
    Run(RunSpec.of(target="normal", metric="auto", chains=1))
    for name, target in TARGETS.items():
        if name != "formula":  # which is never kept on disk
            resolve_name(target.builder)(**target.defaults)
