import json

import pytest

from sim.models.source import Source
from sim.models.stan.target import build


@pytest.fixture
def saved(tmp_path):
    """Write a file, given as text, bytes or JSON's values, and return its path."""

    def save(name, content):
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def stan(saved):
    return lambda text, data=None: build(Source.read(saved("model.stan", text), data))
