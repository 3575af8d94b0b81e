"""The map is exact whatever its numbers, and learns the right ones where they are known."""

from functools import cache
from unittest.mock import ANY

import numpy as np
import pytest

from samplers.core.records import Density
from samplers.dynamics.straightening.fitting import fit_map
from samplers.dynamics.straightening.layers import BLOCK, CONDITIONAL, ROTATION, SKEW, WHITEN
from samplers.dynamics.straightening.map import Layer, Scaling, Straightening
from samplers.dynamics.straightening.probes import Prober, arrays_in
from sim.models.load import build, describe
from sim.models.stan.target import from_text
from sim.spec import RunSpec
from sim.straightened import effects_in, fit_straightening, straightened

RNG = np.random.default_rng(0)
SE, Y, X = RNG.uniform(0.5, 2, 12), RNG.normal(3, 2, 12), RNG.normal(size=(12, 2))
DATA = {"se": SE.tolist(), "y": Y.tolist(), "x": X.tolist()}
GIVEN = "data { vector[12] se; vector[12] y; matrix[12, 2] x; }"


def program(parameters, model):
    return from_text(f"{GIVEN} parameters {{ {parameters} }} model {{ {model} }}", DATA)


def scattered(target, count=30):
    """Nothing like draws: the fit must not need them."""
    return np.random.default_rng(1).normal(0.3, 0.5, (count, target.dim))


def gradients(target, points):
    return Prober().gradients(Density(target.params, target.log_density), points)


def any_map(rng, size):
    def conditional(members, parents, prior, noise):
        table = rng.uniform(0.3, 1.5, (len(members), 8))
        table[:, 0], table[:, 5] = members, parents
        return Layer(CONDITIONAL, table, Scaling(prior, -2.0, 0.3), Scaling(noise, 1.0, -0.2))

    basis = rng.normal(size=(3, 3)) + 3 * np.eye(3)
    rotation = np.column_stack([[5, 3, 4], basis, np.linalg.inv(basis), basis.T])
    skew = np.array([[0, 0.4, 1.3, 0.6], [2, -1, 0.5, -0.3]])
    inner, outer = conditional([3, 4, 5], [1, 1, 2], 0, 6), conditional([1, 2], [6, 3], 0, 0)

    def blocks(members, hubs, parent):
        count, k = np.shape(members)
        table = rng.uniform(0.3, 0.6, (count, k * (k + 5) + 1))
        roots = rng.normal(size=(count, k, k))
        table[:, :k], table[:, k * (k + 3)] = members, parent
        table[:, k : k + k * k] = (roots @ roots.transpose(0, 2, 1)).reshape(count, -1)
        own = {"noise": Scaling(parent, 1.0), "size": k, "hubs": hubs, "angle": 0.5}
        return Layer(WHITEN, table[:, :k], **own), Layer(BLOCK, table, **own)

    if size == 3:
        return Straightening(blocks([[8, 6, 7]], (0, 1, 2, 3, 5, 4), 1))
    paired = blocks([[3, 4], [6, 5]], (0, 1, 2), 0)
    return Straightening((Layer(ROTATION, rotation), inner, *paired, outer, Layer(SKEW, skew)))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("size", [2, 3])
def test_any_map_gives_the_density_of_a_change_of_variables(seed, size):
    rng, target = np.random.default_rng(seed), RunSpec.of(target="funnel", dim=9).build_target()
    made, nudges = any_map(rng, size), 1e-6 * np.eye(9)
    wrapped, points = straightened(target, made), rng.normal(0, 0.5, (6, 9))
    np.testing.assert_allclose(made.to_straight(made.to_model(points)), points, atol=1e-10)
    ahead, behind = points[:, None] + nudges, points[:, None] - nudges
    jacobians = np.linalg.slogdet((made.to_model(ahead) - made.to_model(behind)) / 2e-6)[1]
    gaps = wrapped.log_values(points) - target.log_values(made.to_model(points)) - jacobians
    assert np.ptp(gaps) < 1e-6
    slopes = (wrapped.log_values(ahead) - wrapped.log_values(behind)) / 2e-6
    np.testing.assert_allclose(gradients(wrapped, points), slopes, rtol=1e-5, atol=1e-5)


HYPER = "real mu; real<lower=0> tau; "
PAIRED = "vector[2] mu; vector<lower=0>[2] tau; cholesky_factor_corr[2] L; matrix[2, 12] t;"
GAUSSIAN = {  # each with what should be found: an array's first member, scale, locations and form
    "centred": (
        HYPER + "vector[12] t;",
        "t ~ normal(mu, tau); y ~ normal(t, se);",
        [("t[1]", "log tau", ("mu",), True)],
    ),
    "non-centred": (
        HYPER + "vector[12] t;",
        "t ~ std_normal(); y ~ normal(mu + tau * t, se);",
        [("t[1]", "log tau", ("mu",), False)],
    ),
    "a variance, about a regression": (
        HYPER + "vector[2] b; vector[12] t;",
        "t ~ normal(mu + x * b, sqrt(tau)); y ~ normal(t, se);",
        [("t[1]", "log tau", ("mu", "b[1]", "b[2]"), True)],
    ),
    "unknown noise": (
        HYPER + "real<lower=0> sigma; vector[12] t;",
        "t ~ normal(mu, tau); y ~ normal(t, sigma * se);",
        [("t[1]", "log tau", ("mu",), True)],
    ),
    "a random walk": (
        HYPER + "vector[12] t;",
        "t[1] ~ normal(mu, tau); t[2:] ~ normal(t[:11], tau); y ~ normal(t, se);",
        [("t[1]", "log tau", ("mu",), True)],
    ),
    "correlated, centred": (
        PAIRED,
        "for (j in 1:12) t[:, j] ~ multi_normal_cholesky(mu, diag_pre_multiply(tau, L)); "
        "y ~ normal(t[1]' + t[2]' .* x[:, 1], se);",
        [("t[1,1]", "log tau[1]", ("mu[1]",), True), ("t[2,1]", "log tau[2]", ("mu[2]",), True)],
    ),
    "correlated, non-centred": (
        PAIRED,
        "matrix[2, 12] b = diag_pre_multiply(tau, L) * t; to_vector(t) ~ std_normal(); "
        "y ~ normal(mu[1] + b[1]' + b[2]' .* x[:, 1], se);",
        [("t[1,1]", "log tau[1]", ("mu[1]",), False), ("t[2,1]", "log tau[2]", ("mu[1]",), False)],
    ),
    **{
        f"{k} correlated, {kind}, {'centred' if is_centred else 'non-centred'}": (
            f"vector[{k}] mu; vector<lower=0>[{k}] tau; {kind}[{k}] C; array[12] vector[{k}] t;",
            f"matrix[{k}, {k}] M = diag_pre_multiply(tau, {root}); for (j in 1:12) {{ "
            + ("t[j] ~ multi_normal_cholesky(mu, M);" if is_centred else "t[j] ~ std_normal();")
            + f"y[j] ~ normal(sum({'t[j]' if is_centred else 'mu + M * t[j]'}), se[j]); }}",
            [
                (f"t[1,{i}]", f"log tau[{i}]", (f"mu[{i}]",) if is_centred else ANY, is_centred)
                for i in range(1, k + 1)
            ],
        )
        for k, kind, root, is_centred in [
            (3, "cholesky_factor_corr", "C", False),
            (3, "corr_matrix", "cholesky_decompose(C)", True),
            (4, "cholesky_factor_corr", "C", True),
            (4, "corr_matrix", "cholesky_decompose(C)", False),
        ]
    },
    "two scales in one matrix": (
        "vector[2] mu; vector<lower=0>[2] tau; matrix[2, 12] t;",
        "for (k in 1:2) { t[k] ~ normal(mu[k], tau[k]); y ~ normal(t[k]', k * se); }",
        [("t[1,1]", "log tau[1]", ("mu[1]",), True), ("t[2,1]", "log tau[2]", ("mu[2]",), True)],
    ),
}


@cache
def fitted(name):
    target = program(*GAUSSIAN[name][:2])
    return target, fit_straightening(target, scattered(target))


@pytest.mark.parametrize("name", GAUSSIAN)
def test_normal_effects_become_standard_normals_even_deep_in_the_neck(name):
    target, made = fitted(name)
    found = effects_in(target, made)
    assert [(it.members[0], *it[1:4]) for it in found] == GAUSSIAN[name][2]
    points, members = 6 * (scattered(target) - 0.3), sorted(made.changed)
    # Several correlations within 1e-7 of 1 leave a precision that floats cannot hold.
    points[:, [it.startswith("unconstrained C") for it in target.sampled_parameters]] /= 3
    assert len(members) == 12 * len(found)
    slopes = gradients(straightened(target, made), points)
    np.testing.assert_allclose(slopes[:, members], -points[:, members], atol=1e-3)


@pytest.mark.parametrize("name", ["centred", "non-centred"])
def test_centredness_is_the_datas_share_of_each_precision(name):
    target, made = fitted(name)
    tau = np.exp(scattered(target)[:, 1].mean())
    np.testing.assert_allclose(effects_in(target, made)[0].centredness, tau**2 / (tau**2 + SE**2))


def test_the_intercept_of_a_log_rate_is_a_location_and_no_noise():
    target = program(
        HYPER + "vector[12] t;",
        "t ~ std_normal(); for (j in 1:12) 100 ~ poisson_log(4 + x[j, 1] / 9 + mu + tau * t[j]);",
    )
    made = fit_straightening(target, 0.3 + (scattered(target) - 0.3) / 5)
    assert effects_in(target, made)[0].locations == ("mu",)
    assert not made.layers[-1].noise.power


def test_noise_that_hides_a_slight_prior_is_not_told_as_the_effects_spread():
    target = program(
        "real<lower=0> sigma; vector[12] t;", "t ~ normal(0, 2); y ~ normal(t, sigma * se / 2);"
    )
    (found,) = effects_in(target, fit_straightening(target, scattered(target)))
    assert found.words == "log sigma sets how tightly the data hold t[1] to t[12]."


def test_a_likelihood_that_curves_the_other_way_leaves_no_hole_in_the_density():
    target = program(
        PAIRED,
        "for (j in 1:12) t[:, j] ~ multi_normal_cholesky(mu, diag_pre_multiply(tau, L)); "
        "y ~ student_t(2, t[1]' + t[2]' .* x[:, 1], se);",
    )
    made, points = fit_straightening(target, scattered(target)), scattered(target)
    points[:, 2:4] = 5  # scales at which the prior gives almost no precision
    assert made.layers[-1].kind == BLOCK
    assert np.isfinite(straightened(target, made).log_values(points)).all()


def test_each_of_many_nested_effects_finds_its_own_parent():
    parent = np.random.default_rng(0).permutation(np.arange(150) % 50)
    target = from_text(
        "data { array[150] int g; } parameters { real<lower=0> s; real<lower=0> t; vector[50] a; "
        "vector[150] b; } model { a ~ normal(0, s); b ~ normal(a[g], t); 1 ~ normal(b, 1); }",
        {"g": (parent + 1).tolist()},
    )
    made = fit_straightening(target, scattered(target))
    assert [it.scale for it in effects_in(target, made)] == ["log t", "log s"]
    np.testing.assert_array_equal(made.layers[0].table[:, 5], 2 + parent)


def test_a_hierarchy_is_found_in_one_vector_with_no_names():
    def density(x):
        mu, scale, t = x[0], np.exp(x[1]), x[2:]
        z, misses = (t - mu) / scale, (Y - t) / SE
        slopes = [z.sum() / scale, z @ z - 12, *(misses / SE - z / scale)]
        return -(z @ z + misses @ misses) / 2 - 12 * x[1], np.array(slopes)

    source = describe(lambda x: density(x)[0], parameters=14, gradient=lambda x: density(x)[1])
    target = build(source)
    (found,) = effects_in(target, fit_straightening(target, scattered(target)))
    assert (len(found.members), found.scale, found.locations) == (12, "x[2]", ("x[1]",))


@pytest.mark.parametrize(
    "model",
    ["y ~ normal(mu + x * t[:2], tau); t ~ std_normal();", "y ~ normal(t, tau * se);"],
    ids=["a regression", "fixed effects"],
)
def test_noise_is_not_taken_for_a_hierarchys_scale(model):
    target = program(HYPER + "vector[12] t;", model)
    assert fit_straightening(target, scattered(target)) is None


def test_the_fit_and_the_map_grow_no_faster_than_the_groups():
    def cost(groups):
        target, prober = RunSpec.of(target="funnel", dim=groups + 1).build_target(), Prober()
        density = Density(target.params, target.log_density)
        made = fit_map(prober, density, target.sampled_parameters, scattered(target))
        return prober.evaluations, made.density(density).params.size / groups

    (few, small), (many, large) = cost(90), cost(900)
    assert many == few
    assert large <= small


@pytest.mark.parametrize(
    ("names", "arrays"),
    [
        ("mu|log tau|a[1]|a[2]|a[3]", [[2, 3, 4]]),
        ("s|theta_1|theta_2|theta_10", [[1, 2, 3]]),
        ("s|log u[Ann]|log u[Bo 2]|log u[Cy]", [[1, 2, 3]]),
        ("z[1,1]|z[2,1]|z[1,2]|z[2,2]|z[1,3]|z[2,3]", [[0, 2, 4], [1, 3, 5]]),
        ("x|y", [[0, 1]]),
    ],
)
def test_arrays_are_told_from_their_names(names, arrays):
    assert [it.tolist() for it in arrays_in(tuple(names.split("|"))) if len(it) > 1] == arrays
