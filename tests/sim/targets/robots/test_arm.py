import math

import numpy as np
import pytest
import sympy
from sympy.physics import mechanics

from sim.run import sample
from sim.spec import RunSpec, TargetSpec
from sim.targets.plane.peaks import covering
from sim.targets.robots import linkage

MEAN, SD, CORRELATION = np.array([1.20635, 0.65301]), np.array([0.56055, 0.61696]), -0.1751


@pytest.fixture(scope="module")
def target():
    return TargetSpec(target="arm").build_target()


@pytest.mark.parametrize(
    ("gains", "log_density", "slopes"),
    [
        ((0, 0), -12.89191916, (13.22172, 4.263113)),
        ((1, 1), -8.167480954, (-0.255824, -1.051273)),
        ((-0.5, 2), -23.15858366, (18.44357, -1.961266)),
    ],
)
def test_density_and_gradient_match_the_reference(target, gains, log_density, slopes):
    gains, gradient = np.array(gains, float), np.zeros(2)
    assert target.log_density(gains, target.params, gradient) == pytest.approx(log_density, 1e-9)
    assert gradient == pytest.approx(slopes, 1e-6)


def test_every_way_to_a_value_agrees(target):
    points = np.random.default_rng(0).normal(1, 1.5, (150, 2))  # not a whole number of SIMD blocks
    one_by_one = [target.log_value(point, target.params) for point in points]
    recorded = target.plant.rollout(points).reward[:, -1] / 5e6 + target.log_prior(points)
    assert target.log_values(points) == pytest.approx(one_by_one, 1e-9)
    assert recorded == pytest.approx(one_by_one, 1e-9)


def test_links_turn_exactly_at_any_speed():
    for speed in (0.0, 1.0, -19.6, 19.7, 314.0, -2000.0):
        link = linkage.moved(linkage.Link(1.0, 0.0, speed), 0.0)
        assert link[:2] == pytest.approx((math.cos(speed / 100), math.sin(speed / 100)), abs=1e-14)


def kane_model():
    """The arm in joint angles, derived by Kane's method from its bodies and loads alone."""
    angles, speeds = mechanics.dynamicsymbols("q1:3"), mechanics.dynamicsymbols("u1:3")
    force = sympy.symbols("fx fy")
    frame = ground = mechanics.ReferenceFrame("N")
    joint = base = mechanics.Point("O")
    base.set_vel(ground, 0)
    bodies, loads = [], []
    for name, angle, speed in zip("AB", angles, speeds, strict=True):
        parent, frame = frame, frame.orientnew(name, "Axis", (angle, ground.z))
        frame.set_ang_vel(parent, speed * ground.z)
        centre, end = (joint.locatenew(f"{name}{at}", at * frame.x) for at in (0.25, 0.5))
        for point in (centre, end):
            point.v2pt_theory(joint, ground, frame)
        inertia = mechanics.inertia(frame, 0, 0.5 * 0.5**2 / 12, 0.5 * 0.5**2 / 12)
        bodies.append(mechanics.RigidBody(name, centre, frame, 0.5, (inertia, centre)))
        loads += [(frame, -0.02 * speed * ground.z), (parent, 0.02 * speed * ground.z)]
        joint = end
    loads.append((joint, force[0] * ground.x + force[1] * ground.y))
    rates = [angle.diff() - speed for angle, speed in zip(angles, speeds, strict=True)]
    kane = mechanics.KanesMethod(ground, angles, speeds, rates)
    kane.kanes_equations(bodies, loads)
    tool = [vector.to_matrix(ground)[:2] for vector in (joint.pos_from(base), joint.vel(ground))]
    return (
        sympy.lambdify([angles, speeds], tool),
        sympy.lambdify([angles, speeds, force], [kane.mass_matrix, kane.forcing]),
    )


def test_rollouts_match_an_independent_derivation(target):
    tool, dynamics = kane_model()
    for gains in ([1.0, 1.0], [-0.5, 2.0], [40.0, 25.0]):
        rollout = target.plant.rollout(gains)
        angles, speeds, path, forces = np.full(2, math.pi / 3), np.zeros(2), [], []
        for phase in 2 * math.pi * np.arange(500) / 500:
            position, velocity = np.array(tool(angles, speeds))
            radial = 0.2 * np.array([math.cos(phase), math.sin(phase)])
            wanted_velocity = 2 * math.pi / 5 * radial[::-1] * [-1, 1]
            force = gains * (radial + np.array([0.5, 0.3]) - position)
            force += 0.5 * (wanted_velocity - velocity)
            speeds = speeds + 0.01 * np.linalg.solve(*dynamics(angles, speeds, force)).ravel()
            angles = angles + 0.01 * speeds
            path.append(position)
            forces.append(force)
        assert rollout.tool == pytest.approx(np.array(path), abs=1e-10)
        assert rollout.force == pytest.approx(np.array(forces), abs=1e-9)


def test_truth_matches_the_reference_moments(target):
    assert [marginal.mean for marginal in target.truth.marginals] == pytest.approx(MEAN, abs=1e-5)
    assert [marginal.sd for marginal in target.truth.marginals] == pytest.approx(SD, abs=1e-5)


def test_the_prior_would_be_a_hopeless_envelope_so_one_is_fitted(target):
    points = covering(np.array([[-3.0, 6.0], [-4.0, 5.0]]), 91).reshape(-1, 2)
    heights = np.exp(target.log_values(points))
    assert heights.sum() * 0.1**2 / (2 * math.pi * 1.2) == pytest.approx(9.3e-5, abs=5e-7)
    spread = np.cov(points.T, aweights=heights, bias=True)
    assert spread[0, 1] / SD.prod() == pytest.approx(CORRELATION, abs=1e-4)
    assert not target.envelope.provable


def test_nuts_matches_the_posterior_moments():
    run = sample(RunSpec(target="arm", sampler="nuts", warmup=300), 2500, threads=1)
    x, y = ((run.values(i, 300, 2800) - MEAN[i]) / SD[i] for i in range(2))
    for values, exact in ((x, 0), (y, 0), (x * x, 1), (y * y, 1), (x * y, CORRELATION)):
        batches = values.reshape(50, -1).mean(axis=1)
        assert batches.mean() == pytest.approx(exact, abs=4 * batches.std(ddof=1) / 50**0.5)
