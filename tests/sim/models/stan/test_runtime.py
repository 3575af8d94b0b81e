"""Windows' route to Stan's compiler, which is there a program of its own."""

import subprocess
import sys
from types import SimpleNamespace

import pytest
import stanli

from sim.models.errors import ModelError
from sim.models.stan import runtime

COMPILER = """import sys, stanli
try:
    sys.stdout.write(stanli.stan_to_mir(open(sys.argv[1], encoding="utf-8").read()))
except RuntimeError as error:
    sys.exit("Warning in 'model.stan', line 1: a warning comes first\\n" + str(error))
"""
NO_WINDOW = 0x08000000


@pytest.fixture
def launches(monkeypatch):
    """The flags of each compiler that is started."""
    flags, run = [], subprocess.run

    def launch(command, creationflags, **options):
        flags.append(creationflags)
        return run(command, **options)

    monkeypatch.setattr(runtime, "_compiled", {})
    monkeypatch.setattr(runtime, "_library", SimpleNamespace(stanli_has_embedded_stanc=lambda: 0))
    monkeypatch.setattr(
        stanli, "_compiler_command", lambda at: [sys.executable, "-c", COMPILER, at]
    )
    monkeypatch.setattr(subprocess, "CREATE_NO_WINDOW", NO_WINDOW, raising=False)
    monkeypatch.setattr(subprocess, "run", launch)
    return flags


def test_a_load_starts_one_compiler_with_no_console(stan, launches):
    text = "data { int N; vector[N - 1] y; } parameters { real<lower=min(y)> x; real<lower=0> s; }"
    target = stan(text + "transformed parameters { real z = x + s; }", {"N": 2, "y": [3]})
    assert target.reported([0.0, 0.0]).tolist() == [4, 1, 5]
    assert launches == [NO_WINDOW]


def test_its_errors_keep_their_line(stan, launches):
    with pytest.raises(ModelError, match='line 3: Identifier "y" not in scope'):
        stan("parameters { real x; }\nmodel {\n y ~ normal(0, 1);\n x ~ normal(0, 1);\n}")
    assert len(launches) == 1
