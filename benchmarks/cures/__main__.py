"""How often the command names a sick program's cause first, and cures it as Stan judges.

A batch is a folder of programs and data, with its writer's `causes.toml` and `cured/`. A cure that
is called the same posterior is set beside the writer's, if that is one too. Given a posteriordb
checkout, it counts false alarms.
"""

import argparse
import csv
import os
import statistics
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path
from time import process_time

import numpy as np

from benchmarks.cures.judge import judged
from benchmarks.posteriors.database import posteriors
from sim.findings.attempt import attempt
from sim.findings.cures.experiment import experiment
from sim.findings.cures.trial import as_stan
from sim.findings.diagnose import diagnose
from sim.models.source import Source
from sim.posterior import Posterior
from sim.progress import Progress
from sim.report import analyse

_APART = 4.5  # standard errors, which chance gives once in a thousand programs of this size
# Known to be ill, so not among the healthy: a funnel, and a spectral GP that diverges in Stan too.
_ILL = ("eight_schools-eight_schools_centered", "mcycle_gp-accel_gp")


def _command(program: Path, cured: Path, seed: int) -> tuple[list[dict[str, str]], float]:
    """Its findings, and the processor time of the whole command."""
    findings, began = cured.with_suffix(".csv"), sum(os.times()[2:4])
    flags = "--model", program, "--cured", cured, "--findings-csv", findings, "--seed", seed
    line = [sys.executable, "-m", "leapscope", "diagnose", *map(str, flags)]
    subprocess.run(line, check=True, capture_output=True)
    return [*csv.DictReader(findings.read_text("utf-8").splitlines())], sum(os.times()[2:4]) - began


def sick(folder: Path, names: list[str], seed: int, scratch: Path) -> None:
    labels = tomllib.loads((folder / "causes.toml").read_text("utf-8"))
    tally, times = Counter[str](), []
    for name in names or sorted(labels):
        program, data = folder / f"{name}.stan", folder / f"{name}.json"
        cured, causes = scratch / program.name, labels[name]["causes"]
        findings, seconds = _command(program, cured, seed)
        said = [f"{it['cause']} ({it['cure'] or it['severity']})" for it in findings]
        if not causes:
            tally["healthy"] += 1
            tally["false alarms"] += cured.exists() or any(
                it["severity"] == "problem" for it in findings
            )
            print(name, "healthy:", *said, flush=True)
            continue
        is_named = bool(findings) and findings[0]["cause"] in causes
        stan = judged(program, data, seed)
        after = judged(cured, data, seed) if cured.exists() else None
        is_cured, gap = bool(after and after.is_well), np.nan
        if after and after.fit and findings[0]["cure"] == "same":
            tally["called the same"] += 1
            if labels[name]["posterior"] == "same":
                gap = after.gap(judged(folder / "cured" / program.name, data, seed + 1))
                tally.update({"compared": 1, "apart from the writer's cure": gap > _APART})
        tally.update({"sick": 1, "named": is_named, "cured": is_cured})
        times.append((seconds / (5 * stan.seconds + 10), seconds, stan.seconds))
        marks = ("" if is_named else "MISNAMED", "" if is_cured else "UNCURED")
        print(
            name,
            causes,
            *said,
            f"| {stan} -> {after} | z {gap:.1f} | {seconds:.0f} s",
            *marks,
            flush=True,
        )
    print(", ".join(f"{what}: {count}" for what, count in tally.items()))
    shares, ours, stans = map(statistics.median, zip(*times, strict=True))
    print(f"Medians: {ours:.1f} s, Stan {stans:.1f} s, {shares:.2f} of 5 × Stan's time + 10 s")


def healthy(folder: Path, names: list[str], seed: int) -> None:
    tally, progress = Counter[str](), Progress(threads=1)
    for each in posteriors(folder):
        if each.name in _ILL or (names and each.name not in names):
            continue
        began, stages = process_time(), list[str]()
        spec = as_stan(Source.read(each.program, each.data), seed)
        posterior = Posterior(attempt(spec, 1000, progress))
        found = diagnose(posterior, report := analyse(posterior))
        first, began = process_time() - began, process_time()
        found = experiment(posterior, report, found, progress, stages.append)
        is_alarm = any(it.severity == "problem" for it in found)
        tally.update({"models": 1, "problems": is_alarm, "experimented on": bool(stages)})
        said = [f"{it.cause} ({it.severity}, {it.cure or 'no cure'})" for it in found]
        print(
            each.name,
            found.verdict,
            *said,
            f"{first:.1f} + {process_time() - began:.1f} s",
            flush=True,
        )
    print(", ".join(f"{what}: {count}" for what, count in tally.items()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cures", description=__doc__)
    parser.add_argument("batch", help="a folder beside this file, or the path of one")
    parser.add_argument("names", nargs="*", help="the programs to run; by default, all")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    folder = Path(__file__).parent / given.batch
    if not (folder / "causes.toml").exists():
        return healthy(Path(given.batch), given.names, given.seed)
    with tempfile.TemporaryDirectory() as scratch, np.errstate(all="ignore"):
        return sick(folder, given.names, given.seed, Path(scratch))


if __name__ == "__main__":
    main()
