"""Every painter that Qt calls is wrapped in `kept_from_qt`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def kept_from_qt() -> Iterator[None]:
    """Report an error in painting. One that escapes into Qt corrupts PySide's reference counts,
    and crashes the process some time later."""
    try:
        yield
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
