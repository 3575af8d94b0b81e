"""How far the peak resident memory rises, in bytes, while the window takes that many draws."""

import json
import re
import sys
from pathlib import Path

from benchmarks.probes.stage import open_everything, play_to


def resident(field: str) -> int:
    return 1024 * int(
        re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text("utf-8"))[1]
    )


window = open_everything()
before = resident("VmRSS")
play_to(window, int(sys.argv[1]))
print(json.dumps([resident("VmHWM") - before]))
window.close()
