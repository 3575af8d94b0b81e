"""A student's check: each quoted result is worked out from the quoted inputs, and nothing else."""

import numpy as np
import pytest

from app.state.density.projection import Projection
from samplers.core.records import Event
from samplers.dynamics.tree import Growth
from samplers.gibbs.events import Slicing
from samplers.mala.events import Langevin
from samplers.markup import plain
from samplers.recording import Phase
from tests.support.marks import on_density
from tests.support.runs import frames, said, sampled


class Screen:
    def __init__(self, run, frame, split=False):
        story = run.story.seen_through(Projection.of(run.target, (1, 0), True))
        self.told = story.narrate(frame, split)
        self.text = plain(", ".join([*story.givens(frame.recording), self.told.words]))

    def __getitem__(self, pattern):
        return np.squeeze(said(pattern, self.text).expected)

    @property
    def inverse_mass(self):
        if "diag" in self.text:
            return np.diag(self["M⁻¹ = diag(#, #)"])
        return np.eye(2) if "M⁻¹ = I" in self.text else self["M⁻¹ = [#, #; #, #]"].reshape(2, 2)


def agrees(quoted, *terms):
    """With their sum. A term of three figures of three digits each is good to 1.5%."""
    return (abs(quoted - sum(terms)) <= 0.015 * sum(map(abs, terms)) + 0.002).all()


def products(matrix, vector):
    return (matrix * vector).T


def kinetic(screen, momentum):
    return (screen.inverse_mass * np.outer(momentum, momentum) / 2).ravel()


@pytest.fixture(
    scope="module", params=[("hmc", "unit"), ("hmc", "dense"), ("nuts", "diagonal")], ids=str
)
def dynamics(request):
    sampler, metric = request.param
    return sampled(4, target="banana", sampler=sampler, metric=metric, adapt=True, chains=1)


def test_the_first_energy_follows_from_the_momentum_and_the_metric(dynamics):
    for frame in frames(dynamics, Event.START):
        screen = Screen(dynamics, frame)
        momentum = screen["momentum p = (#, #)"]
        assert agrees(screen["M⁻¹p = (#, #)"], *products(screen.inverse_mass, momentum))
        assert agrees(screen["/ 2 = #"], *kinetic(screen, momentum))
        assert abs(screen["log f(θ) = #"] + screen["/ 2 = #"] - screen["gives H₀ = #"]) < 0.002
        assert on_density(dynamics, frame).texts == ["velocity"]


def test_each_part_of_a_leapfrog_step_follows_from_the_one_before(dynamics):
    for frame in frames(dynamics, Event.LEAPFROG):
        if frame.event["outcome"]:
            continue
        kick, drift, last = (Screen(dynamics, frame._replace(phase=each), True) for each in Phase)
        step = kick["ε = #"] * (-1 if "backward" in kick.text else 1)
        midway, momentum = kick["to (#, #)"], last["p = (#, #)"]
        assert agrees(midway, kick["from (#, #)"], step / 2 * kick["f(θ) = (#, #)"])
        assert agrees(drift["M⁻¹p = (#, #)"], *products(drift.inverse_mass, midway))
        assert agrees(drift["to (#, #)"], drift["from (#, #)"], step * drift["M⁻¹p = (#, #)"])
        assert agrees(momentum, midway, step / 2 * last["gradient (#, #)"])
        assert agrees(last["kinetic #"], *kinetic(last, momentum))
        rise = last["Potential #"] + last["kinetic #"] - last[", H₀ = #"]
        assert agrees(last["H − H₀ = #"], rise)


def test_hmc_flips_the_momentum_before_its_test():
    run = sampled(10, target="banana", sampler="hmc", step_size=0.1, chains=1)
    for frame in frames(run, Event.ACCEPT):
        before, screen = Screen(run, frame._replace(number=frame.number - 1)), Screen(run, frame)
        assert screen.told.lines == ("flip", "accept")
        assert (screen["p to (#, #)"] == -before["p = (#, #)"]).all()
        assert agrees(screen["H) = #,"], np.exp(screen[", H₀ = #"] - screen["H = #"]))


@pytest.mark.parametrize("sampler", ["mh", "rejection"])
def test_a_ratio_follows_from_its_logs_and_a_rejection_names_its_chance(sampler):
    run = sampled(12, target="banana", sampler=sampler, chains=1)
    for frame in frames(run, Event.ACCEPT):
        screen = Screen(run, frame)
        log = screen["exp(# + #)"].sum() if " + " in screen.text else -np.diff(screen["exp(# − #)"])
        chance = screen["probability #;"]
        assert agrees(screen[") = #,"], np.exp(log))
        assert agrees(chance, np.minimum(1, np.exp(log)))
        assert ("accepted" in screen.text) == (screen["u = #"] < chance)
        assert said("chance of accepting was #", run.story.headline(frame)) == [chance]


def test_mala_s_drift_and_hastings_ratio_follow_from_what_is_shown():
    run = sampled(10, target="banana", sampler="mala", metric="dense", chains=1)
    for frame in frames(run, Langevin.DRIFT):
        screen = Screen(run, frame)
        pulls = screen["ε = #"] ** 2 / 2 * products(screen.inverse_mass, screen["f(θ) = (#, #)"])
        assert agrees(screen["m(θ) = (#, #)"], screen["from θ = (#, #)"], *pulls)
    for frame in frames(run, Langevin.REVERSE):
        screen = Screen(run, frame)
        assert agrees(
            screen["/ 2) = #."], np.exp((screen["a = #"] ** 2 - screen["b = #"] ** 2) / 2)
        )


def test_a_slice_s_level_follows_from_its_drop():
    run = sampled(5, target="banana", sampler="gibbs", chains=1)
    for frame in frames(run, Slicing.LEVEL):
        screen = Screen(run, frame)
        assert abs(screen["log f = #"] - screen["Drop #"] - screen["h = #"]) < 0.002


@pytest.mark.parametrize("sampler", ["nuts", "nuts-slice"])
def test_a_u_turn_test_s_products_follow_from_its_vectors(sampler):
    run = sampled(6, target="banana", sampler=sampler, chains=1)
    for frame in frames(run, Growth.U_TURN):
        screen = Screen(run, frame)
        velocities = screen["velocity, (#, #) and (#, #)"].reshape(2, 2)
        assert agrees(screen["gives # and #"], *products(velocities, screen["= (#, #) times"]))
