"""Makes it safe for the window and its jobs to import libraries at the same time.

Python locks `package.part` before `package`, while the package's own first lines take them the
other way round. Two threads can then deadlock, or find the package half made or missing.
"""

import builtins
import sys
from functools import cache
from types import ModuleType
from typing import Any


@cache
def import_packages_before_their_parts() -> None:
    plain = builtins.__import__

    def in_order(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        if not level and "." in name and name not in sys.modules:
            in_order(name.rpartition(".")[0])  # waits for any thread that is importing it
        return plain(name, globals, locals, fromlist, level)

    builtins.__import__ = in_order
