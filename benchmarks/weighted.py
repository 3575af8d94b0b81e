"""How often the truth check accuses tempering or a weighted sampler, and how true the evidence's
error is. Run it as `python -m benchmarks.weighted [SEEDS]`."""

import math
import sys

import numpy as np

from sim.report import analyse
from sim.run import sample
from sim.spec import RunSpec

LOG_AREAS = {"normal": math.log(2 * math.pi), "banana": math.log(math.pi), "mixture-far": 0.0}
TUNINGS = (
    ({"sampler": "importance"}, 5000),
    ({"sampler": "smc", "particles": 500}, 500),
    ({"sampler": "tempering", "warmup": 254}, 600),
)
_LOOKS = 3


def main(seeds: int) -> None:
    for tuning, draws in TUNINGS:
        for target, log_area in LOG_AREAS.items():
            alarms, judged, misses, errors = 0, 0, [], []
            for seed in range(seeds):
                run = sample(RunSpec.of(target=target, seed=seed, **tuning), draws, 1)
                stops = (run.warmup + draws * (look + 1) // _LOOKS for look in range(_LOOKS))
                reports = [analyse(run, stop) for stop in stops]
                alarms += any(report.biased for report in reports)
                judged += all(each.check for each in reports[-1].parameters)
                misses.append(reports[-1].log_evidence - log_area)
                errors.append(reports[-1].log_evidence_error)
            actual, stated = (math.sqrt(np.nanmean(np.square(each))) for each in (misses, errors))
            print(
                f"{tuning['sampler']} on {target}: {alarms} false alarms in {judged} runs judged; "
                f"log Z is out by {actual:.3f}, and says {stated:.3f}"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
