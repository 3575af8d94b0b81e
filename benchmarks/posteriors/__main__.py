"""Runs Leapscope on the models of a posteriordb folder and on simulated hierarchies, and prints
tables as Markdown.

`speed` needs nutpie: pip install -e ".[bench]".
"""

import argparse
import warnings
from pathlib import Path

from benchmarks.posteriors import accuracy, hierarchy_checks, parts, speed, threads
from benchmarks.posteriors.database import Problem, posteriors
from benchmarks.posteriors.hierarchies import OTHERS, hierarchies, kind_of

warnings.filterwarnings("ignore", category=FutureWarning, module="arviz")  # nutpie imports it


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.posteriors", description=__doc__)
    add = parser.add_argument
    add("part", choices=("speed", "accuracy", "map", "parts", "threads", "report"))
    add("path", type=Path, help="the posteriordb folder; for `report`, a file that --raw saved")
    add("--models", nargs="+", default=[""], help="those whose names hold one of these words")
    add("--seeds", nargs="+", type=int, default=[1, 2, 3])
    add("--tools", nargs="+", choices=speed.TOOLS, default=speed.TOOLS)
    add("--chains", type=int, default=4, help="for `speed`")
    add(
        "--slow",
        nargs="+",
        default=[],
        help="models on which `speed` runs one chain, and `parts` none",
    )
    add("--raw", type=Path, help="a JSON file for each run's figures")
    add("--draws", type=int, default=2500, help="a chain, for `accuracy`")
    given = parser.parse_args()
    if given.part == "report":
        return speed.report(speed.saved(given.path))
    real = [it for it in posteriors(given.path) if any(word in it.name for word in given.models)]
    simulated = [it for it in hierarchies() if any(word in it.model for word in given.models)]
    chosen: list[Problem] = [*real, *simulated]
    if not chosen:
        parser.error(f"found no such posteriors in {given.path}")
    if given.part == "accuracy":
        return accuracy.main(real, given.seeds[0], given.draws)
    if given.part == "threads":
        return threads.main(real, len(given.seeds))
    if given.part == "parts":
        return parts.main(
            [it for it in chosen if not any(w in it.model for w in given.slow)], given.seeds
        )
    chains = {it: 1 if any(w in it.model for w in given.slow) else given.chains for it in chosen}
    if given.part == "map":
        others = [it for it in chosen if kind_of(it.model) == OTHERS]
        hierarchy_checks.defaults([it for it in chosen if it not in others], given.seeds[0])
        for problem in (it for it in real if it.model == "eight_schools_centered"):
            hierarchy_checks.eight_schools(problem)
        hierarchy_checks.cost_of_the_search([it for it in others if chains[it] > 1])
        return hierarchy_checks.growth()
    tools = [tool for tool in speed.TOOLS if tool in given.tools]
    return speed.report(speed.measure(chains, given.seeds, tools, given.raw))


if __name__ == "__main__":
    main()
