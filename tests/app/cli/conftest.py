import csv
from typing import NamedTuple

import pytest

from app.cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs `leapscope` in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([*map(str, arguments)])
        return Outcome(ending.value.code, *capsys.readouterr())

    return command


@pytest.fixture
def rows_of(tmp_path):
    return lambda name: list(csv.DictReader((tmp_path / name).read_text("utf-8").splitlines()))
