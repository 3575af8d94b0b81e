import subprocess
import sys

import pytest

from app.scenes.files import built_in


@pytest.mark.thorough
def test_every_built_in_lesson_becomes_a_page_of_under_ten_megabytes(tmp_path):
    command = "-m", "leapscope", "render", "course", "--out", tmp_path / "index.html"
    subprocess.run([sys.executable, *command], check=True, capture_output=True)
    sizes = [(tmp_path / f"{each.stem}.html").stat().st_size for each in built_in("lessons")]
    assert sizes
    assert max(sizes) < 10e6
