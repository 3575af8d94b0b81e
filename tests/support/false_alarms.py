"""How often the truth check accuses right draws when a run is watched as it grows.

`python -m tests.support.false_alarms` makes the full measurement, in a few minutes.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from sim.diagnostics.estimate import bulk_ess
from sim.diagnostics.quantile_check import SHARES, check_quantiles
from sim.draws.series import Series
from tests.support.runs import kept, sampled

# A look is skipped unless the draws, taken as independent, have a chance below this, shared among
# the parameters. It is 30 times the check's own threshold, and makes thousands of runs affordable.
_WORTH_A_LOOK = 0.0004


def looks(draws, growth):
    """The lengths at which the run is looked at: whenever it has grown by that factor."""
    count = int(np.log(draws / 20) / np.log(growth)) + 1
    return np.unique(np.geomspace(20, draws, count).round().astype(int))


def ever_accuses(values, quantiles, parameters, lengths):
    """Whether one parameter's chain × draw `values` are called biased at any of the `lengths`."""
    shares = SHARES[:, None, None]
    counts = (values < quantiles[:, None, None]).cumsum(axis=-1)[..., lengths - 1]
    strays = (counts - lengths * shares) / np.sqrt(lengths * shares * (1 - shares))
    together = ndtr(-np.abs(strays.sum(axis=1)) / np.sqrt(len(values)))
    alone = ndtr(-np.abs(strays).max(axis=1)) * len(values)
    chances = 2 * np.minimum(together, alone).min(axis=0)
    for length in lengths[chances < _WORTH_A_LOOK / parameters]:
        seen = values[:, :length]
        check = check_quantiles(Series.of(seen), quantiles, bulk_ess(seen), parameters)
        if check and check.biased:
            return True
    return False


def alarms_on_independent_draws(runs, parameters, chains, draws, growth=1.01, shift=0.0):
    """The check sees only ranks and quantiles, so normal draws stand for those of any target."""
    lengths, quantiles = looks(draws, growth), ndtri(SHARES)
    return sum(
        any(
            ever_accuses(rng.normal(shift, 1, (chains, draws)), quantiles, parameters, lengths)
            for _ in range(parameters)
        )
        for rng in map(np.random.default_rng, range(runs))
    )


def alarms_on_a_sampler(runs, draws, growth=1.25, **settings):
    lengths, alarms = looks(draws, growth), 0
    for seed in range(runs):
        run = sampled(draws, seed=seed, **settings)
        alarms += any(
            ever_accuses(kept(run, index), marginal.quantile(SHARES), run.target.dim, lengths)
            for index, marginal in enumerate(run.target.truth.marginals)
        )
    return alarms


if __name__ == "__main__":
    for case in [(2000, 2, 4, 25_000), (1000, 2, 1, 25_000), (600, 100, 4, 1000)]:
        print("runs, parameters, chains, draws:", case, alarms_on_independent_draws(*case))
    for sampler, target in [("nuts", "funnel-noncentred"), ("mh", "robot"), ("hmc", "robot")]:
        alarms = alarms_on_a_sampler(200, 3000, sampler=sampler, target=target)
        print(f"200 runs of {sampler} on {target}:", alarms)
