"""An exception in any slot or painter fails this, and so does a thread that is left running."""

import pytest

from app.state.player import FLAT_OUT
from app.theme import theme
from tests.support.monkey import Monkey


@pytest.mark.thorough
def test_five_hundred_random_actions_leave_a_window_that_works_and_closes(user, tmp_path):
    (tmp_path / "files").mkdir()
    monkey, specs = Monkey(user, 0, tmp_path / "files"), set()
    for _ in range(500):
        monkey.act()
        specs.add(user.workspace.spec)
    assert len(specs) > 5

    user.window.action("close lesson").trigger()
    user.workspace.start(type(user.workspace.spec).of(seed=100))
    user.until(lambda: user.player and user.player.run.spec.seed == 100)
    user.workspace.set_pace(FLAT_OUT)
    user.workspace.play()
    user.until(lambda: user.workspace.shown > 2000)
    user.window.close_now()
    assert not user.window.clock.is_running
    assert not list((tmp_path / "files").glob(".*"))  # no half-written file
    theme.apply(dark=False)
