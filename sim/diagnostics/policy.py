"""The one policy that turns symptoms into a verdict. Everything that judges draws quotes it."""

import math
from collections.abc import Iterator, Sequence

from samplers.formatting import counted, figure, listed
from sim.diagnostics.estimate import FEWEST_DRAWS
from sim.diagnostics.quantile_check import (
    ESS_A_CHAIN,
    FALSE_ALARM_RATE,
    R_HAT_LIMIT,
    r_hat_by_chance,
    share_below,
)
from sim.diagnostics.symptoms import Parameter, Symptoms
from sim.diagnostics.verdict import MIXING, Flag, Verdict, severity_of

# `R_HAT_LIMIT` and `ESS_A_CHAIN`, from Vehtari et al. (2021), are where a note begins.
GRAVE_R_HAT = 1.05  # the limit that RStan warns at
GRAVE_ESS_A_CHAIN = 50  # set with posteriordb's healthy fits in view: some sit at about 100
GRAVE_DIVERGENCES = 0.005  # of the transitions; a judgement, as are the shares and counts below
MANY_SATURATED, GRAVE_SATURATED = 0.01, 0.25  # of the trees; posteriordb's sound fits reach 0.1
HARDLY_MOVED = 0.01  # of the transitions
MANY_COLUMNS = 100  # from which the highest R-hat is allowed what chance gives
BFMI_LIMIT = 0.3  # Betancourt (2016), as in Stan
FEWEST_IACTS = 50  # in an ensemble's sweeps, for its ESS to be trusted: emcee's rule
TRIPS_A_CHAIN, FEWEST_POPULATIONS = 10, 4  # judgements


def judge(symptoms: Symptoms) -> Verdict:
    """It is clear only if every column has been checked, and has passed."""
    flags = [*_exactness(symptoms), *_columns(symptoms), *_ladder(symptoms), *_weights(symptoms)]
    flags += _dynamics(symptoms, is_unmixed=any(flag.topic in MIXING for flag in flags))
    say = symptoms.naming.labelled
    flags = [it._replace(reason=say(it.reason), labels=tuple(map(say, it.columns))) for it in flags]
    basis = "agrees with the truth" if symptoms.truth.known else "truth unknown"
    return Verdict.of(flags, basis, _caveats(symptoms, flags))


def short_of_ess(symptoms: Symptoms) -> list[Parameter]:
    """The worst first."""
    return [each for each in symptoms.moving if each.least_ess < ESS_A_CHAIN * symptoms.chains]


def apart(symptoms: Symptoms) -> list[Parameter]:
    """Those whose chains disagree, the worst first. Among many columns some pass the usual limit
    by chance, so one with enough effective draws must also pass what chance gives the highest."""
    high = [each for each in symptoms.moving if each.r_hat > R_HAT_LIMIT]
    high.sort(key=lambda each: -each.r_hat)
    if (count := len(symptoms.moving)) < MANY_COLUMNS:
        return high
    chains, chance = symptoms.chains, FALSE_ALARM_RATE / (2 * count)  # ranks, and folded ranks

    def is_chance(each: Parameter) -> bool:
        ess = each.least_ess / chains
        return ess >= ESS_A_CHAIN and each.r_hat <= r_hat_by_chance(chains, ess, chance)

    return [each for each in high if not is_chance(each)]


def _names(parameters: Sequence[Parameter]) -> tuple[str, ...]:
    return tuple(each.name for each in parameters)


def _exactness(symptoms: Symptoms) -> Iterator[Flag]:
    if symptoms.unstarted:
        failed = f"{symptoms.unstarted} of {counted(symptoms.chains, 'chain')} could not start"
        yield Flag("cannot start", "problem", f"{failed}: {symptoms.stopped.rstrip('.!')}")
    elif symptoms.stopped:
        yield Flag("stopped", "problem", symptoms.stopped.rstrip(".!"))
    if effects := "; ".join(symptoms.origin.broken.values()):
        yield Flag("broken on purpose", "problem", f"{effects}, so the draws are not exact")
    if symptoms.violations:
        reason = f"the density rose above the envelope at {symptoms.violations:,} proposals"
        yield Flag("envelope violated", "problem", f"{reason}, so the draws are not exact")
    for name, (topic, template, _) in symptoms.origin.alerts.items():
        if count := symptoms.alerts[name]:
            reason = template.format(count=count, total=symptoms.total_draws)
            yield Flag(topic, "problem", reason.rstrip("."))
    if symptoms.biased:
        yield Flag("biased", "problem", _bias(symptoms.biased[0]), _names(symptoms.biased))


def _bias(parameter: Parameter) -> str:
    check = parameter.check
    assert check is not None
    if check.strays:
        return (
            f"the draws are further from the truth than any error allows: {check.strays:.0%} of "
            f"{parameter.name} lies in tails that hold two millionths of the true distribution"
        )
    where = "" if check.chain is None else f"in chain {check.chain + 1}, "
    share = share_below(parameter.name, check.shares, check.worst)
    return f"the draws are further from the truth than their own error allows: {where}{share}"


def _columns(symptoms: Symptoms) -> Iterator[Flag]:
    """While the parameters move, a constant is ordinary, such as a correlation matrix's 1."""
    if symptoms.sweeps < FEWEST_DRAWS:
        reason = f"with {counted(symptoms.sweeps, 'kept draw')} a chain, nothing can be estimated"
        if not symptoms.stopped:
            yield Flag("too short", "problem", reason)
        return
    every = symptoms.parameters
    sampled = [each for each in every if each.is_declared] or every
    is_moving = any(each.kind == "moving" for each in sampled)
    if broken := [it for it in every if not it.is_finite or (is_moving and it.kind == "blank")]:
        is_grave = not is_moving or any(each.is_declared for each in broken)
        names = _names(sorted(broken, key=lambda each: not each.is_declared))
        reason = f"missing, infinite or vast draws kept {listed(names)} from being checked in full"
        yield Flag("not finite", severity_of(is_grave), reason, names)
    if symptoms.weighing and not is_moving:
        why = sampled[0].estimate.undefined or "the draws hardly differ"
        yield Flag("errors unknown", "problem", f"the errors are unknown: {why}")
    elif not is_moving:
        if any(each.is_finite for each in sampled):
            yield Flag("stuck", "problem", "the chains never moved", _names(sampled))
    else:
        if frozen := _names([each for each in every if each.kind == "frozen"]):
            reason = f"each chain holds {frozen[0]} fixed, and not all at the same value"
            yield Flag("frozen", "problem", reason, frozen)
        yield from _mixing(symptoms)


def _mixing(symptoms: Symptoms) -> Iterator[Flag]:
    if high := apart(symptoms):
        name, r_hat = high[0].name, high[0].r_hat
        reason = f"R-hat is {r_hat:.3f} for {name}, above {R_HAT_LIMIT}, so the chains disagree"
        yield Flag("high R-hat", severity_of(r_hat > GRAVE_R_HAT), reason, _names(high))
    if short := short_of_ess(symptoms):
        worst, wanted = short[0], ESS_A_CHAIN * symptoms.chains
        ess = math.floor(worst.least_ess)
        reason = f"the {worst.ess_kind} of {worst.name} is {ess:,}, under the {wanted:,} needed"
        is_grave = worst.least_ess < GRAVE_ESS_A_CHAIN * symptoms.chains
        yield Flag("low ESS", severity_of(is_grave), reason, _names(short))
        if "moved" in symptoms.statistics and symptoms.moves < HARDLY_MOVED * symptoms.total_draws:
            reason = f"only {symptoms.moves:,} of {symptoms.total_draws:,} transitions moved"
            yield Flag("stuck", "problem", reason)
    if symptoms.walkers > 1 and (iacts := symptoms.iacts) < FEWEST_IACTS:
        reason = f"the sweeps last only {math.floor(iacts * 10) / 10:g} IACTs, under {FEWEST_IACTS}"
        yield Flag("too few sweeps", "problem", f"{reason}, so the ESS may be overstated")


def _dynamics(symptoms: Symptoms, is_unmixed: bool) -> Iterator[Flag]:
    """A few divergences are a problem too where the chains mix poorly: each backs the other."""
    total = symptoms.total_draws
    if count := symptoms.divergences:
        severity = severity_of(is_unmixed or count > GRAVE_DIVERGENCES * total)
        yield Flag("divergences", severity, f"{count:,} of {total:,} transitions diverged")
    if (share := symptoms.saturated_share) > MANY_SATURATED:
        reason = f"{symptoms.saturated:,} of {total:,} trees hit the depth limit"
        yield Flag("depth limit", severity_of(share > GRAVE_SATURATED), reason)
    if symptoms.bfmi < BFMI_LIMIT:
        reason = (
            f"E-BFMI is {symptoms.bfmi:.2f}, below {BFMI_LIMIT}, so the tails are slow to reach"
        )
        yield Flag("low E-BFMI", "note", reason)


def _ladder(symptoms: Symptoms) -> Iterator[Flag]:
    if math.isnan(barrier := symptoms.barrier):
        return
    if (rungs := symptoms.origin.settings.get("rungs", math.inf)) < 2 * barrier:
        reason = f"the barrier is Λ = {barrier:.1f}, too high for {rungs} rungs, so most swaps fail"
        yield Flag("too few rungs", "note", reason)
    if symptoms.round_trips < TRIPS_A_CHAIN * symptoms.chains:
        reason = (
            f"replicas made only {symptoms.round_trips:,} round trips between the reference and "
            "the target, so the modes' weights and the evidence cannot be trusted"
        )
        yield Flag("few round trips", "problem", reason)


def _weights(symptoms: Symptoms) -> Iterator[Flag]:
    if (weighing := symptoms.weighing) is None or symptoms.sweeps < FEWEST_DRAWS:
        return
    if weighing.is_heavy:
        reason = (
            f"Pareto k is {figure(weighing.pareto_k, 2)}, above {weighing.k_limit:.2f}, so a few "
            "draws hold most of the weight"
        )
        yield Flag("high Pareto k", "problem", reason)
    if symptoms.moving and 0 < weighing.populations < FEWEST_POPULATIONS:
        reason = f"the errors come from only {weighing.populations} populations, so are rough"
        yield Flag("few populations", "note", reason)


def _caveats(symptoms: Symptoms, flags: Sequence[Flag]) -> Iterator[str]:
    if symptoms.weighing:
        return
    origin = symptoms.origin
    may_diverge = origin.uses_gradient or not (
        origin.settings.get("sampler") or symptoms.walkers > 1
    )
    if symptoms.is_opened and may_diverge and "divergent" not in symptoms.statistics:
        yield "Divergences could not be checked: these draws do not mark them."
    if symptoms.chains == 1:
        yield "With one chain, R-hat could not be checked, nor separate modes seen."
    if R_HAT_LIMIT < symptoms.worst_r_hat < math.inf and all(
        flag.topic != "high R-hat" for flag in flags
    ):
        yield (
            f"The highest R-hat, {symptoms.worst_r_hat:.3f}, is no more than chance gives among "
            f"{len(symptoms.moving):,} columns."
        )
