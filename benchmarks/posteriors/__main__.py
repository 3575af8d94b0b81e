"""Runs Leapscope on the models of a posteriordb folder, and prints a table as Markdown.

`speed` needs nutpie: pip install -e ".[bench]".
"""

import argparse
import warnings
from pathlib import Path

from benchmarks.posteriors import accuracy, speed, threads
from benchmarks.posteriors.database import posteriors

warnings.filterwarnings("ignore", category=FutureWarning, module="arviz")  # nutpie imports it


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.posteriors", description=__doc__)
    add = parser.add_argument
    add("part", choices=("speed", "accuracy", "threads", "report"))
    add("path", type=Path, help="the posteriordb folder; for `report`, a file that --raw saved")
    add("--models", nargs="+", default=[""], help="those whose names hold one of these words")
    add("--seeds", nargs="+", type=int, default=[1, 2, 3])
    add("--tools", nargs="+", choices=speed.TOOLS, default=speed.TOOLS)
    add("--chains", type=int, default=4, help="for `speed`")
    add("--slow", nargs="+", default=[], help="models on which every tool runs one chain")
    add("--raw", type=Path, help="a JSON file for each run's figures")
    add("--draws", type=int, default=2500, help="a chain, for `accuracy`")
    given = parser.parse_args()
    if given.part == "report":
        return speed.report(speed.saved(given.path))
    chosen = [it for it in posteriors(given.path) if any(word in it.name for word in given.models)]
    if not chosen:
        parser.error(f"found no such posteriors in {given.path}")
    if given.part == "accuracy":
        return accuracy.main(chosen, given.seeds[0], given.draws)
    if given.part == "threads":
        return threads.main(chosen, len(given.seeds))
    chains = {it: 1 if any(w in it.name for w in given.slow) else given.chains for it in chosen}
    tools = [tool for tool in speed.TOOLS if tool in given.tools]
    return speed.report(speed.measure(chains, given.seeds, tools, given.raw))


if __name__ == "__main__":
    main()
