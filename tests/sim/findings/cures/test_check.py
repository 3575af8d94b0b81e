"""The check must refuse every wrong rewrite, and pass the right ones."""

import numpy as np
import pytest

from sim.findings.cures.stan import StanVersion
from sim.findings.cures.surveying import survey_of
from sim.findings.cures.trial import Length, run_trial
from sim.progress import Progress
from tests.support import sick

CENTRED = """
parameters { real mu; real<lower=0> tau; vector[J] theta; }
model { mu ~ normal(0, 2); tau ~ normal(0, 1); theta ~ normal(mu, tau); est ~ normal(theta, se); }
generated quantities { real gap = theta[1] - theta[2]; }
"""
NONCENTRED = """
parameters { real mu; real<lower=0> tau; vector[J] z; }
transformed parameters { vector[J] theta = mu + tau * z; }
model { mu ~ normal(0, 2); tau ~ normal(0, 1); z ~ std_normal(); est ~ normal(theta, se); }
generated quantities { real gap = theta[1] - theta[2]; }
"""
POSITIVE = CENTRED.replace("vector[J] theta", "vector<lower=0>[J] theta")
BY_JACOBIAN = "theta ~ normal(mu, tau); target += {};"
EDGED = "parameters { real p; } model { p ~ uniform(0, 1); 1 ~ binomial(3, p); }"
PLAIN = "parameters { real a; } model { a ~ std_normal(); }"
MAPPED = "parameters {{ real z; }} transformed parameters {{ real a = {}; }} model {{ {} }}"


def changed(old, new, text=NONCENTRED):
    assert old in text
    return text.replace(old, new)


WRONG = {
    "no Jacobian": (CENTRED, changed("z ~ std_normal();", "theta ~ normal(mu, tau);")),
    "a Jacobian one short": (
        CENTRED,
        changed("z ~ std_normal();", BY_JACOBIAN.format("(J - 1) * log(tau)")),
    ),
    "both priors": (
        CENTRED,
        changed("z ~ std_normal();", "z ~ std_normal(); theta ~ normal(mu, tau);"),
    ),
    "a variance for a scale": (CENTRED, changed("tau * z", "sqrt(tau) * z")),
    "the location left out": (CENTRED, changed("mu + tau * z", "tau * z")),
    "a prior a little wider": (CENTRED, changed("normal(0, 2)", "normal(0, 2.01)")),
    "tails a little heavier": (CENTRED, changed("std_normal()", "student_t(3000, 0, 1)")),
    "one element's prior lost": (CENTRED, changed("z ~ std", "z[1] ~ normal(0, 1.1); z[2:] ~ std")),
    "a change only far out": (CENTRED, changed("model {", "model { if (mu > 4) target += -1;")),
    "a bound dropped": (POSITIVE, NONCENTRED),
    "a bound moved to the raw effects": (POSITIVE, changed("vector[J] z", "vector<lower=0>[J] z")),
    "a bound added": (CENTRED, changed("real mu", "real<lower=-1> mu")),
    "a bound added in the tail": (CENTRED, changed("vector[J] z", "vector<lower=-4>[J] z")),
    "a bound far out in the tail": (
        CENTRED,
        changed("vector[J] theta", "vector<upper=4>[J] theta", CENTRED),
    ),
    "a rejection added": (CENTRED, changed("vector[J] theta", "vector<upper=3>[J] theta")),
    "a report changed": (CENTRED, changed("theta[1] - theta[2]", "z[1] - z[2]")),
    "a report lost": (CENTRED, changed("real gap", "real other")),
    "a parameter added": (CENTRED, changed("real mu;", "real mu; real<lower=0, upper=1> u;")),
    "a bound a little tight": (EDGED, EDGED.replace("real p", "real<lower=0.01, upper=1> p")),
    "a map that folds": (
        PLAIN,
        MAPPED.format("z^3 - z", "a ~ std_normal(); target += log(abs(3 * z^2 - 1));"),
    ),
    "a map that reaches half": (PLAIN, MAPPED.format("exp(z)", "a ~ std_normal(); target += z;")),
}
RIGHT = {
    "non-centred": (CENTRED, NONCENTRED),
    "by a Jacobian": (CENTRED, changed("z ~ std_normal();", BY_JACOBIAN.format("J * log(tau)"))),
    "by a multiplier": (
        CENTRED,
        changed("vector[J]", "vector<offset=mu, multiplier=tau>[J]", CENTRED),
    ),
    "bounds declared": (EDGED, EDGED.replace("real p", "real<lower=0, upper=1> p")),
    "a smooth map": (PLAIN, MAPPED.format("sinh(z)", "a ~ std_normal(); target += log(cosh(z));")),
}


def difference(old, new):
    versions, progress = (
        [StanVersion.of(sick.target(each)) for each in (old, new)],
        Progress(threads=1),
    )
    with np.errstate(all="ignore"):
        trials = (run_trial(each.target, 1, Length(2, 150, 150), progress) for each in versions)
        points = [survey_of(each, 1, progress).points for each in trials]
    return versions[1].difference(versions[0], *points)


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_rewrite_is_refused(name):
    assert difference(*WRONG[name])


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_rewrite_passes(name):
    assert difference(*RIGHT[name]) == ""
