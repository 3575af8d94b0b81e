"""The poster's posterior over the proportional gains of a point mass that tracks a circle."""

from samplers.core.jit import inlined
from sim.targets.robots.doubling import axis_reward
from sim.targets.robots.posterior import posterior
from sim.targets.robots.stepwise import PLANT
from sim.targets.target import Target


@inlined
def reward_and_slopes(gain_x: float, gain_y: float) -> tuple[float, float, float]:
    (reward_x, slope_x), (reward_y, slope_y) = axis_reward(gain_x, 0), axis_reward(gain_y, 1)
    return reward_x + reward_y, slope_x, slope_y


def build(temperature: float, prior_variance: float, gradient: str) -> Target:
    return posterior(reward_and_slopes, PLANT, "1/s²", temperature, prior_variance, gradient)
