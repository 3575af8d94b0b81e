"""The one exit to the terminal. Whatever prints, a user's model included, prints through it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import TextIO, cast

from samplers.formatting import printable
from samplers.typed import spelt_out

_RESET = "\x1b[0m"  # Colorama, which Numba starts, writes it as the program ends


class Exit:
    def __init__(self, stream: TextIO) -> None:
        self.raw: TextIO = stream.raw if isinstance(stream, Exit) else stream

    def shown(self, text: str) -> str:
        """Output that is redirected on Windows is in a code page that has no − and no ε."""
        encoding = getattr(self.raw, "encoding", None) or "utf-8"
        text = printable(text if encoding.lower().startswith("utf") else spelt_out(text))
        return text.encode(encoding, "backslashreplace").decode(encoding)

    def write(self, text: str) -> int:
        if text != _RESET:
            self.raw.write(self.shown(text))
        return len(text)

    def __getattr__(self, name: str) -> object:
        if name == "buffer":  # Click would write to it, and so go round
            raise AttributeError(name)
        return getattr(self.raw, name)


@contextmanager
def guarded(out: TextIO) -> Iterator[None]:
    """Standard output goes to `out`."""
    with redirect_stdout(cast(TextIO, Exit(out))), redirect_stderr(cast(TextIO, Exit(sys.stderr))):
        yield
