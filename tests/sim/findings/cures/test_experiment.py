import math

import numpy as np
import pytest

import leapscope
from sim.draws import ArrayDraws
from sim.findings.attempt import attempt
from sim.findings.cures import experiment as experiments
from sim.findings.cures import search, stan
from sim.findings.cures.rewrites import funnel
from sim.findings.cures.trial import as_stan
from sim.findings.diagnose import diagnose
from sim.posterior import Posterior
from sim.progress import Progress
from sim.report import analyse
from tests.support import sick

# With no data, log tau is exactly normal(0, 1.5).
FUNNEL = """
parameters { real<lower=0> tau; vector[J] theta; }
model {
  tau ~ lognormal(0, 1.5);
  theta ~ normal(0, tau);
}
"""
HEALTHY = "parameters { real mu; } model { y ~ normal(mu, 1); }"


@pytest.fixture(scope="module")
def funnelled():
    posterior = Posterior(attempt(as_stan(sick.source(FUNNEL), 1), 1000, Progress(threads=1)))
    report = analyse(posterior)
    return posterior, report, diagnose(posterior, report)


def is_near(draws, exact):
    mcse = leapscope.metrics(leapscope.load({"a": draws}))[0]["mcse"]
    return abs(draws.mean() - exact) < 4 * mcse


def test_a_funnel_is_cured_and_the_cure_samples_the_exact_posterior(funnelled):
    found = experiments.experiment(*funnelled)
    assert [(each.cause, each.cure) for each in found] == [("funnel", "same")]
    assert [each.text for each in found[0].lines] == ["theta ~ normal(0, tau);"]
    assert found.cure.after.least_ess > 5 * found.cure.before.least_ess
    assert "+  theta_raw ~ std_normal();" in found.cure.diff
    logs = np.log(leapscope.sample(found.cured, metric="stan")["tau"])
    assert is_near(logs, 0.0)
    assert is_near(logs**2, 1.5**2)


def test_a_missing_jacobian_is_a_problem_though_the_chains_mix_and_its_cure_is_exact():
    model = sick.source("parameters { real<lower=0> s; } model { log(s) ~ normal(0, 1); }")
    found = leapscope.diagnose(model)
    assert [(it.cause, it.severity, it.cure) for it in found] == [
        ("jacobian", "problem", "changed")
    ]
    assert "missing Jacobian" in found.verdict
    assert found.cured.text.startswith("// Cured by Leapscope. This changes the model.")
    assert is_near(leapscope.sample(found.cured)["s"], math.exp(0.5))


def test_one_fault_that_hides_another_is_cured_with_it():
    model = sick.source("""
        parameters { real a; real b; real<lower=0> tau; vector[J] u; }
        model {
          tau ~ lognormal(-2, 1.5); u ~ normal(0, tau);
          count ~ poisson(exp(a + b * income + u[g]));
        }""")
    found = leapscope.diagnose(model)
    assert "cannot start" in found.cure.before.failure
    assert sorted((it.cause, it.cure) for it in found) == [("funnel", "same"), ("scale", "same")]


def test_a_healthy_model_is_not_experimented_on(monkeypatch):
    monkeypatch.setattr(search, "run_trial", None)
    found = leapscope.diagnose(sick.source(HEALTHY))
    assert (list(found), found.cured, found.outcome) == ([], None, "")


def test_a_fit_that_is_only_too_short_gets_no_cure():
    found = leapscope.diagnose(sick.source(HEALTHY), draws=20)
    assert found.cured is None
    assert "needs no cure" in found.outcome


def test_a_rewrite_that_samples_well_to_a_wrong_answer_is_not_handed_back(funnelled, monkeypatch):
    def careless(draft, *_):
        text = draft.text.replace("theta ~ normal(0, tau)", "theta ~ normal(0, 1)")
        return type(draft)(text, draft.data)

    monkeypatch.setattr(funnel, "_all_of", careless)
    monkeypatch.setattr(stan, "LAST_RESORTS", ())
    monkeypatch.setattr(stan.check, "seems_same", lambda *_: True)
    found = experiments.experiment(*funnelled)
    assert found.cured is None
    assert found.outcome.startswith("No cure worked. Tried: non-centre theta")
    assert [(each.cause, each.cure) for each in found][:1] == [("funnel", "")]


def test_ctrl_c_keeps_what_is_known(funnelled):
    def say(doing):
        if doing.startswith("Confirming"):
            raise KeyboardInterrupt

    found = experiments.experiment(*funnelled, say=say)
    assert found.cured is None
    assert found[0].cause == "funnel"
    assert "stopped" in found.outcome
    assert "non-centre theta" in found.outcome


def test_experiments_end_at_their_budget(funnelled, monkeypatch):
    monkeypatch.setattr(experiments, "BUDGET_SECONDS", 0.0)
    monkeypatch.setattr(experiments, "BUDGET_FITS", 0.0)
    found = experiments.experiment(*funnelled)
    assert found.cured is None
    assert "reached their limit" in found.outcome


def test_lines_at_fault_are_placed_in_their_included_file(tmp_path):
    (tmp_path / "priors.stan").write_text("// priors\ntheta ~ normal(0, tau);\n", "utf-8")
    text = FUNNEL.replace("theta ~ normal(0, tau);", "#include priors.stan").replace("[J]", "[6]")
    (tmp_path / "m.stan").write_text(text, "utf-8")
    found = leapscope.diagnose(tmp_path / "m.stan")
    assert [*map(str, found[0].lines)] == ["priors.stan:2: theta ~ normal(0, tau);"]
    assert "// priors" in found.cured.text
    assert "#include" not in found.cured.text


def test_a_chain_that_was_only_unlucky_is_named_and_no_rewrite_takes_the_credit():
    # A shallow basin at 30 holds a chain that starts there, and none of the posterior.
    model = sick.source("""
        parameters { real a; }
        model { target += log_sum_exp(normal_lpdf(a | 0, 1), normal_lpdf(a | 30, 1) - 60); }""")
    draws = np.random.default_rng(1).normal(size=(4, 1000)) + np.c_[[0, 0, 30, 0]]
    heights = -0.5 * np.minimum(draws**2, (draws - 30) ** 2 + 120)
    found = leapscope.diagnose(ArrayDraws({"a": draws}, {"log_density": heights}), model)
    assert [each.cause for each in found] == ["stuck"]
    assert found[0].evidence.startswith("Chain 3 stayed")
    assert found.cured is None
