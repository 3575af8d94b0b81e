"""Maps that are proposed for a Python or PyMC model, and its text with their lines put in."""

import re
import textwrap
from dataclasses import replace

import numpy as np

from sim.findings.cures.maps.comparison import difference
from sim.findings.cures.maps.version import MapVersion
from sim.findings.cures.survey import Survey
from sim.models.load import build
from sim.models.source import Source
from sim.targets.target import Transform

SCHOOLS = np.array([[28, 8, -3, 7, -1, 1, 18, 12], [15, 10, 16, 11, 9, 11, 10, 18]], float)


def target_of(text):
    return build(Source(language="python", file="model.py", text=text), trial=False)


def version_of(text):
    return MapVersion.of(target_of(text))


def proposed(version, points, action):
    """The change with that action, and the version that it makes, from a survey of those points."""
    survey, seen = Survey(version.target, points.reshape(4, -1, points.shape[1]), points), []
    with np.errstate(all="ignore"):
        for group in version.proposals(survey):
            for change, make in group.proposals:
                if change.action == action:
                    return change, make()
                seen.append(change.action)
    raise AssertionError(f"only these were proposed: {seen}")


def carried(points, old, new):
    """Into the new target's sampled space."""
    with np.errstate(all="ignore"):
        moved = new.sampled(old.reported(points)[:, : old.declared])
    return moved[np.isfinite(moved).all(axis=1)]


def with_lines(text, code):
    """As its author would follow them. Each of a PyMC model's variables has one line."""
    if not (found := re.match(r"# In place of the lines? for (.*):", code)):
        return f"{text}\n{code}\n"
    words, lines = re.split(", | and ", found[1]), text.split("\n")
    old = [at for at, it in enumerate(lines) if it.partition(" = ")[0].strip() in words]
    assert len(old) == len(words)
    lines[old[-1]] = textwrap.indent(code, "    ")
    return "\n".join(line for at, line in enumerate(lines) if at not in old[:-1])


def reporting_as(new, old):
    """A rewritten PyMC model, which reports its new variables too, with only the old names."""
    columns = [new.parameters.index(name) for name in old.parameters]
    transform = Transform(lambda z: new.reported(z)[..., columns], None, new.sampled_parameters)
    return replace(new, parameters=old.parameters, transform=transform)


def assert_is_the_model_that_was_tried(text, tried, points):
    """Coordinate for coordinate, so that it samples as well as the map did."""
    written = target_of(text)
    order = [tried.sampled_parameters.index(name) for name in _alike(written, tried)]
    gaps = written.log_values(points[:, order]) - tried.log_values(points)
    assert np.ptp(gaps) < 1e-6
    if written.pymc_model:
        shown = reporting_as(written, tried).reported(points[:, order])
        np.testing.assert_allclose(shown, tried.reported(points), rtol=1e-7, atol=1e-9)


def _alike(written, tried):
    """PyMC has its own words for a transform, and may put the variables in another order."""
    own, known = written.sampled_parameters, tried.sampled_parameters
    return own if set(own) == set(known) else known


def assert_same_posterior(old, new, points):
    assert difference(old, new, points, carried(points, old, new)) == ""


def schools_draws(count, seed=0, errors=SCHOOLS[1], is_centred=True):
    """Exact draws of mu, log tau and the effects, with mu ~ normal(0, 5) and tau ~ half of that."""
    rng, grid = np.random.default_rng(seed), np.linspace(0.002, 40, 20_000)
    weights = 1 / (errors**2 + grid[:, None] ** 2)
    precisions = weights.sum(axis=1) + 1 / 25
    means = weights @ SCHOOLS[0] / precisions
    logs = np.log(weights).sum(axis=1) - np.log(precisions) - weights @ SCHOOLS[0] ** 2
    chances = np.exp((logs := (logs + precisions * means**2 - grid**2 / 25) / 2) - logs.max())
    at = rng.choice(len(grid), count, p=chances / chances.sum())
    tau, mu = grid[at, None], rng.normal(means[at], precisions[at] ** -0.5)[:, None]
    own = 1 / errors**2 + 1 / tau**2
    theta = rng.normal((SCHOOLS[0] / errors**2 + mu / tau**2) / own, own**-0.5)
    return np.hstack([mu, np.log(tau), theta if is_centred else (theta - mu) / tau])


def normal_draws(target, guess, count=200):
    """Exact draws of a posterior that is normal; a flat direction is given an sd of its own."""
    survey, axes = Survey(target, np.zeros(0), guess[None]), np.eye(len(guess))
    precision = np.array([survey.gradient(guess) - survey.gradient(guess + it) for it in axes])
    sizes = np.sqrt(np.diag(precision))
    values, vectors = np.linalg.eigh(precision / np.outer(sizes, sizes))
    root = vectors / np.sqrt(np.where(values < 1e-12, 1e-2, values)) / sizes[:, None]
    noise = np.random.default_rng(0).normal(size=(count, len(guess)))
    return guess + root @ root.T @ survey.gradient(guess) + noise @ root.T


def walk_draws(count=200):
    """Of log sd ~ normal(0, 1), and a walk of 12 that starts from normal(0, 1)."""
    draws = np.random.default_rng(0).normal(size=(count, 13))
    draws[:, 2:] *= np.exp(draws[:, :1])
    return np.hstack([draws[:, :1], draws[:, 1:].cumsum(axis=1)])
