from tests.app.cli.conftest import command  # noqa: F401
from tests.support.browser import reader  # noqa: F401
