import numpy as np
from PySide6.QtCore import Qt


def test_a_fourth_pin_is_refused_and_the_first_stays(user):
    plot = user.panel("density").plot
    for x in (0.5, 1.0, 1.5, 2.0):
        user.click_at(plot, (x, 2.0), Qt.MouseButton.RightButton)
    np.testing.assert_allclose(np.array(user.workspace.pinned)[:, 0], [0.5, 1, 1.5], atol=0.05)
    assert "Three pins is the most" in user.notice
