import errno

import pytest

from samplers.errors import Cancelled, InputError
from sim.formats.atomic import replacing


def fail_halfway(path, error):
    with replacing(path) as draft:
        draft.write_text("half")
        raise error


@pytest.mark.parametrize(
    ("error", "raised"),
    [(OSError(errno.ENOSPC, "No space left on device"), InputError), (Cancelled(), Cancelled)],
)
def test_a_failed_write_leaves_the_old_file_whole_and_no_litter(tmp_path, error, raised):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(raised):
        fail_halfway(path, error)
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    path.chmod(0o600)
    mode = path.stat().st_mode
    with replacing(path) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode) == ("new", mode)
