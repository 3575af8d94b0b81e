"""Stan's own sampler, at its defaults, as the judge of a program."""

import json
from pathlib import Path
from time import process_time
from typing import NamedTuple

import numpy as np
import stanli

MOST_DIVERGENCES, MOST_SATURATED, MOST_R_HAT, LEAST_ESS = 10, 40, 1.02, 400  # of 4 × 1,000 draws


class Judged(NamedTuple):
    seconds: float  # of the processor
    fit: stanli.Fit | None  # None if it could not be sampled
    summary: stanli.Summary | None

    @property
    def figures(self) -> tuple[int, int, float, float]:
        fit, summary = self.fit, self.summary
        moving = np.asarray(summary.sd) > 1e-12
        r_hat, ess = (np.asarray(each)[moving] for each in (summary.r_hat, summary.ess_bulk))
        counts = (int(np.sum(each)) for each in (fit.divergences, fit.max_treedepth_hits))
        return *counts, float(np.nanmax(r_hat)), float(np.nanmin(ess))

    @property
    def is_well(self) -> bool:
        if self.fit is None:
            return False
        divergences, saturated, r_hat, ess = self.figures
        is_smooth = divergences <= MOST_DIVERGENCES and saturated <= MOST_SATURATED
        return is_smooth and r_hat <= MOST_R_HAT and ess >= LEAST_ESS

    def __str__(self) -> str:
        return "{} div, {} deep, {:.3f}, ESS {:.0f}".format(*self.figures) if self.fit else "fails"

    def gap(self, other: "Judged") -> float:
        """The largest difference in a mean or an sd that both report, in standard errors."""
        ours, theirs = self.summary, other.summary
        names = [name for name in ours.names if name in theirs.names]

        def column(summary: stanli.Summary, field: str) -> np.ndarray:
            return np.asarray(getattr(summary, field))[[*map(list(summary.names).index, names)]]

        gaps = [
            np.abs(column(ours, field) - column(theirs, field))
            / np.hypot(column(ours, f"mcse_{field}"), column(theirs, f"mcse_{field}"))
            for field in ("mean", "sd")
        ]
        return float(np.nanmax(gaps))


def judged(program: Path, data: Path, seed: int) -> Judged:
    began, values = process_time(), json.loads(data.read_text("utf-8"))
    try:
        model = stanli.Model(stan_file=program, data=values, include_paths=[data.parent])
        fit = model.sample(seed=seed, refresh=0, parallel_chains=1)
    except RuntimeError:
        return Judged(process_time() - began, None, None)
    return Judged(process_time() - began, fit, fit.summary())
