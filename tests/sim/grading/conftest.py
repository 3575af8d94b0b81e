import pytest

from sim.grading import sitting


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    """`benchmarks.grading` uses the whole one."""
    monkeypatch.setattr(sitting, "STEPS", 20_000)
    monkeypatch.setattr(sitting, "LONGEST_CHAIN", 10)
    monkeypatch.setattr(sitting, "LONG_CHAIN", 600)
    monkeypatch.setattr(sitting, "LONGER", 3)
    monkeypatch.setattr(sitting, "_SHOWN_STEPS", 600)
