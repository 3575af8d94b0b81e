import errno
import os
from pathlib import Path

import pytest

from samplers.errors import Cancelled, InputError
from sim.formats.atomic import check_writable, replacing, replacing_all


def fail_halfway(path, error):
    with replacing(path) as draft:
        draft.write_text("half", "utf-8")
        raise error


@pytest.mark.parametrize(
    ("error", "raised"),
    [(OSError(errno.ENOSPC, "No space left on device"), InputError), (Cancelled(), Cancelled)],
)
def test_a_failed_write_leaves_the_old_file_whole_and_no_litter(tmp_path, error, raised):
    path = tmp_path / "table.csv"
    path.write_text("old", "utf-8")
    with pytest.raises(raised):
        fail_halfway(path, error)
    assert [(each, each.read_text("utf-8")) for each in tmp_path.iterdir()] == [(path, "old")]


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old", "utf-8")
    path.chmod(0o600)
    mode = path.stat().st_mode
    with replacing(path) as draft:
        draft.write_text("new", "utf-8")
    assert (path.read_text("utf-8"), path.stat().st_mode) == ("new", mode)


def write_all(paths):
    with replacing_all(paths) as drafts:
        for draft in drafts:
            draft.write_text("new", "utf-8")


def test_data_for_a_file_that_is_open_in_excel_is_kept_beside_it(tmp_path, monkeypatch):
    def replace(draft, path):
        if path.name == "b.csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        draft.rename(path)

    for name in ("b.csv", "b (2).csv"):
        (tmp_path / name).write_text("old", "utf-8")
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(InputError, match=r"Excel.*saved as .*b \(3\)\.csv"):
        write_all([tmp_path / f"{name}.csv" for name in "abc"])
    texts = {each.stem: each.read_text("utf-8") for each in tmp_path.iterdir()}
    assert texts == {"a": "new", "b": "old", "b (2)": "old", "b (3)": "new", "c": "new"}


def test_a_file_that_is_already_open_in_excel_is_refused_before_the_work(tmp_path, monkeypatch):
    def shared_open(path, *arguments, plain=os.open):
        if Path(path).name == "table.csv":
            raise PermissionError(errno.EACCES, "Permission denied")
        return plain(path, *arguments)

    (tmp_path / "table.csv").touch()
    monkeypatch.setattr(os, "open", shared_open)
    with pytest.raises(InputError, match="may have it open"):
        check_writable(tmp_path / "table.csv")
