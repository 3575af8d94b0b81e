"""A student can check the stretch move from its words."""

from samplers.core.records import Event
from tests.support.runs import frames, said, sampled


def test_the_stretch_and_the_ratio_follow_from_the_figures_given():
    run = sampled(1, sampler="ensemble", target="normal", dim=3, chains=1, warmup=50)
    for frame in frames(run, Event.PROPOSE):
        told = said("u = # gives z = #", run.story.narrate(frame, False).text)
        u, z = told.expected
        assert told == [u, (1 + u) ** 2 / 2]
        test = frame._replace(number=frame.number + 1)
        told = said("= # times f(θ′) / f(θ) = # is #", run.story.narrate(test, False).text)
        assert told == [z**2, told.expected[1], z**2 * told.expected[1]]
