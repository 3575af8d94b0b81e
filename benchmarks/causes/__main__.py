"""How often the first finding is right, and how often a healthy fit gets a problem.

Each run is diagnosed with its model, and again from its draws alone.
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.causes.sick_models import sick_models
from benchmarks.posteriors.database import posteriors
from sim.draws import ArrayDraws, Draws
from sim.findings.attempt import attempt
from sim.findings.diagnose import diagnose
from sim.findings.finding import Diagnosis
from sim.models.source import Source
from sim.posterior import Posterior
from sim.progress import Progress
from sim.spec import RunSpec

# Known to be ill, so not among the healthy: a funnel, and a spectral GP that diverges in Stan too.
_ILL = ("eight_schools-eight_schools_centered", "mcycle_gp-accel_gp")


def both(run: Draws) -> tuple[Diagnosis, Diagnosis]:
    """Alone, the draws do not say which of their columns are derived."""
    span = run.warmup, run.length
    if run.length <= run.warmup:
        return diagnose(Posterior(run)), Diagnosis((), "There are no draws.")
    values = {name: run[name] for name in run.names}
    alone = ArrayDraws(values, {name: run.statistic(name, *span) for name in run.statistics})
    return diagnose(Posterior(run)), diagnose(Posterior(alone))


def first(diagnosis: Diagnosis) -> str:
    if not diagnosis:
        return "nothing"
    return f"{diagnosis[0].cause} {diagnosis[0].severity} {''.join(diagnosis[0].parameters[:1])}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.causes", description=__doc__)
    parser.add_argument("batch", help="first, second, or the path of a posteriordb checkout")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--metric", default="auto")
    parser.add_argument("--only", nargs="*", default=[""], help="parts of the names to run")
    parser.add_argument("--skip", nargs="*", default=[], help="parts of the names to leave out")
    given, tally = parser.parse_args(), Counter[str]()
    is_sick = given.batch in ("first", "second")
    sick = sick_models(given.batch) if is_sick else {}
    healthy = {} if is_sick else {each.name: each for each in posteriors(Path(given.batch))}
    for name in sick or healthy:
        if any(map(name.__contains__, [*given.skip, *_ILL])):
            continue
        if not any(map(name.__contains__, given.only)):
            continue
        misses = Counter[str]()
        for seed in range(1, given.seeds + 1):
            if is_sick:
                spec, draws = sick[name].spec(seed=seed, metric=given.metric), sick[name].draws
            else:
                model = Source.read(healthy[name].program, healthy[name].data)
                spec, draws = RunSpec.of(model=model, seed=seed, metric=given.metric), 1000
            found = both(attempt(spec, draws, Progress(threads=1)))
            tally["fits"] += 1
            for way, diagnosis in zip(("with the model", "from draws alone"), found, strict=True):
                is_clear = all(each.severity == "note" for each in diagnosis)
                is_right = sick[name].is_named_by(diagnosis) if is_sick else is_clear
                tally[way] += is_right
                misses[f"{way}: {first(diagnosis)}"] += not is_right
        print(name, *(f"[{count} × {what}]" for what, count in (+misses).items()), flush=True)
    fits = tally.pop("fits")
    for way, count in tally.items():
        print(
            f"{'Named' if is_sick else 'No problem'} {way}: {count} of {fits}, {count / fits:.0%}"
        )


if __name__ == "__main__":
    main()
