"""`nuts` against the peers on the standard normal, where the sampler's own work is all the cost."""

from benchmarks import peers
from benchmarks.contest import OURS, hold, leapscope, print_scores
from benchmarks.measure import verdict
from benchmarks.walnut_peer import named, with_walnutpie
from sim.spec import RunSpec

DRAWS = {2: 20_000, 100: 4_000}  # by dimension; enough that no sampler's set-up matters


def main() -> None:
    for dim, draws in DRAWS.items():
        spec = RunSpec.of(target="normal", dim=dim)
        target = spec.build_target()
        rivals = {
            named("nutpie"): peers.with_nutpie(target, draws),
            named("walnutpie"): with_walnutpie(target, draws),
            named("numpyro"): peers.with_numpyro(lambda x: x @ x / 2, target.start, draws),
        } | peers.cmdstan_on_normal(target.start, draws)
        scores = hold({OURS: leapscope(spec, draws)} | rivals, target)
        lead = scores[OURS][0] / max(scores[name][0] for name in rivals)
        print_scores(f"{dim}-D `normal`", scores, draws, verdict("Over the fastest peer", lead, 2))
