"""Files for the readers' tests."""

import pytest


@pytest.fixture
def write(tmp_path):
    def written(content, name="draws.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
        return path

    return written
