"""How far the peak resident memory rises while these files open, and the processor time taken."""

import json
import re
import sys
from pathlib import Path
from time import process_time

from sim.formats.load import load


def resident(field):
    return 1024 * int(
        re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text("utf-8"))[1]
    )


before, began = resident("VmRSS"), process_time()
fit = load(*sys.argv[1:])
numbers = 8 * fit.chains * fit.length * (len(fit.names) + len(fit.statistics))
print(json.dumps([numbers, resident("VmHWM") - before, process_time() - began]))
