import os
from pathlib import Path

import pytest

# Qt's own offscreen display is too small for projector mode. It splits its options at colons,
# so the path must have no drive letter. Set QT_QPA_PLATFORM (to xcb, say) for a real display.
_SCREEN = os.path.relpath(Path(__file__).with_name("support") / "screen.json")
os.environ.setdefault("QT_QPA_PLATFORM", f"offscreen:configfile={_SCREEN}")
if os.name == "nt":  # where offscreen Qt looks for no fonts itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["SYSTEMROOT"], "Fonts")))
# The tests of the trial switch it on again.
os.environ.setdefault("LEAPSCOPE_NO_TRIAL", "1")


@pytest.fixture(scope="session", autouse=True)
def _screen_is_read_from_this_drive(request):
    """Before a test moves to a temporary folder, which on Windows may be on another."""
    if os.name == "nt":
        request.getfixturevalue("qapp")
