"""Plants bugs in a copy of the samplers' source, and measures that copy in another process.

A number in memory picks the bug, so one compilation serves them all.
"""

import ctypes
import json
import shutil
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

from llvmlite import binding, ir
from numba import types
from numba.extending import intrinsic

ROOT = Path(__file__).parents[2]
_SYMBOL, _picked = "leapscope_planted_bug", ctypes.c_int64()
binding.add_symbol(_SYMBOL, ctypes.addressof(_picked))


@intrinsic
def picked_bug(_typing):
    def generate(_context, builder, _signature, _arguments):
        known = builder.module.globals.get(_SYMBOL)
        return builder.load(known or ir.GlobalVariable(builder.module, ir.IntType(64), _SYMBOL))

    return types.int64(), generate


def measure_with_bugs(folder, bugs, measure):
    """What `measure`, a test module's function, returns with each bug and with "none".

    `bugs` gives, by name, a file of `samplers`, a piece of its source, and what that becomes. There
    BUG, in any compiled function, is true when this bug is picked.
    """
    for package in ("samplers", "sim", "tests/support"):  # all that a kernel's stamp may read
        shutil.copytree(ROOT / package, folder / package)
    for number, (bug, (name, right, wrong)) in enumerate(bugs.items(), start=1):
        file = folder / "samplers" / name
        source = file.read_text(encoding="utf-8")
        assert source.count(right) == 1, f"{name} has changed: plant {bug!r} anew"
        source = source.replace(right, wrong.replace("BUG", f"(picked_bug() == {number})"))
        file.write_text(f"from {__name__} import picked_bug\n{source}", encoding="utf-8")
    module = ".".join(Path(measure.__code__.co_filename).relative_to(ROOT).with_suffix("").parts)
    program = (
        f"import sys; sys.path[:0] = [{str(folder)!r}, {str(ROOT)!r}]; import {__name__} as m; "
        f"m.report('{module}:{measure.__name__}', {list(bugs)!r})"
    )
    return json.loads(subprocess.check_output([sys.executable, "-c", program]))


def report(measure, bugs):
    found = {}
    for _picked.value, bug in enumerate(["none", *bugs]):
        found[bug] = resolve_name(measure)()
    print(json.dumps(found))
