"""What people type, in the window and in its settings file, and the digits that they get back."""

import pytest
from PySide6.QtCore import QSettings

from app.panels.metrics import cell_text
from app.window.frames import gil_slice
from app.window.saved_settings import recalled


def test_the_fields_take_numbers_as_they_are_typed_and_name_an_ambiguous_one(user):
    user.set("step_size", "1e−2")
    user.set("warmup", "2 000")
    user.set("target_acceptance", "0,9")
    user.set("warmup", "10.000")
    spec = user.player.run.spec
    assert (spec.step_size, spec.warmup, spec.target_acceptance) == (0.01, 2000, 0.9)
    assert "could mean 10 or 10000" in user.notice


def test_the_metrics_show_a_narrow_far_posterior_down_to_its_error():
    row = {"mean": 2459000.5000123, "sd": 0.00101, "mcse": 1.6e-5}
    assert [cell_text(row, name) for name in ("mean", "sd")] == ["2,459,000.500012", "0.001010"]


def test_a_bad_settings_file_gives_the_defaults(open_window, tmp_path):
    entries = [b"theme=dark, light", b"preset=a, b", b"geometry=7", b"docks=@ByteArray(\xff)"]
    (tmp_path / "window.ini").write_bytes(b"\n".join([b"[General]", *entries, b"recent=a, b\0["]))
    window = open_window().window
    assert (window.appearance.theme_name, window.preset) == ("system", "overview")


@pytest.mark.parametrize("entry", [r"@Variant(\0\0\0\x7f)", "@Rect(1 2 3 4)", "@Invalid()"])
def test_an_entry_of_another_type_is_passed_over(tmp_path, entry):
    (tmp_path / "window.ini").write_text(f"[General]\ntheme={entry}\n", "utf-8")
    memory = QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat)
    assert recalled(memory, "theme", "system") == "system"


def test_threads_on_windows_wait_a_whole_millisecond_for_the_gil():
    assert int(1e6 * gil_slice("win32")) // 1000 == 1  # as CPython rounds it there
