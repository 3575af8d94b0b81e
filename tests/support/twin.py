"""NUTS written the plain, recursive way, sharing no code with the kernel.

It takes its random numbers in the kernel's order, so the two must make the same draws.
"""

from typing import NamedTuple

import numpy as np


class State(NamedTuple):
    position: np.ndarray
    momentum: np.ndarray


class Tree(NamedTuple):
    states: list  # in order of time
    candidate: State
    weight: float


class Stopped(Exception):
    """The subtree in hand is discarded, for the reason given."""


class Twin:
    def __init__(self, model, inverse_mass, tuning, rng):
        self.model, self.inverse_mass, self.tuning, self.rng = model, inverse_mass, tuning, rng
        self.is_slice = tuning.has_slice

    def transition(self, position):
        """The next position, the depth, the reason for stopping, and each step's acceptance."""
        factor = np.linalg.cholesky(self.inverse_mass)
        start = State(position, np.linalg.solve(factor.T, self.rng.standard_normal(len(position))))
        self.first_energy, self.acceptances = self.energy(start), []
        self.log_slice = np.log(1 - self.rng.random()) - self.first_energy
        tree = Tree([start], start, 1.0)
        try:
            for depth in range(self.tuning.max_depth):
                direction = 1 if self.rng.random() < 0.5 else -1
                new = self.build(self.end(tree, direction), direction, depth)
                tree, turned = self.join(tree, new, direction, min(1, new.weight / tree.weight))
                if turned:
                    raise Stopped("U_TURN")
            reason = "MAX_DEPTH"
        except Stopped as stop:
            reason = str(stop)
        return tree.candidate.position, depth + 1, reason, self.acceptances

    def build(self, state, direction, depth):
        if depth == 0:
            return self.leaf(self.leapfrog(state, direction * self.tuning.step_size))
        old = self.build(state, direction, depth - 1)
        new = self.build(self.end(old, direction), direction, depth - 1)
        chance = new.weight / (old.weight + new.weight) if new.weight else 0.0
        tree, turned = self.join(old, new, direction, chance)
        if turned:
            raise Stopped("SUBTREE_U_TURN")
        return tree

    def leaf(self, state):
        energy = self.energy(state)
        self.acceptances.append(np.exp(min(0.0, self.first_energy - energy)))
        if energy > 1000 + (-self.log_slice if self.is_slice else self.first_energy):
            raise Stopped("DIVERGENCE")
        weight = self.log_slice <= -energy if self.is_slice else np.exp(self.first_energy - energy)
        return Tree([state], state, float(weight))

    def join(self, old, new, direction, chance):
        candidate = new.candidate if self.rng.random() < chance else old.candidate
        left, right = (old.states, new.states)[::direction]
        spans = [left + right]
        if not self.is_slice:
            spans += [left + right[:1], left[-1:] + right]
        return Tree(left + right, candidate, old.weight + new.weight), any(map(self.turns, spans))

    def turns(self, states):
        velocities = [self.inverse_mass @ state.momentum for state in (states[0], states[-1])]
        if self.is_slice:
            return min(velocities @ (states[-1].position - states[0].position)) < 0
        return min(velocities @ sum(state.momentum for state in states)) <= 0

    def end(self, tree, direction):
        return tree.states[-1 if direction > 0 else 0]

    def leapfrog(self, state, step):
        momentum = state.momentum + step / 2 * self.gradient(state.position)
        position = state.position + step * self.inverse_mass @ momentum
        return State(position, momentum + step / 2 * self.gradient(position))

    def gradient(self, position):
        gradient = np.empty_like(position)
        self.model.log_density(position, self.model.params, gradient)
        return gradient

    def energy(self, state):
        kinetic = state.momentum @ self.inverse_mass @ state.momentum / 2
        return kinetic - self.model.log_value(state.position, self.model.params)
