import numpy as np

import leapscope
from sim.findings.finding import Pair
from sim.models.examples import examples
from tests.support.diagnoses import named, normals, of_columns


def test_a_centred_hierarchy_is_a_funnel_in_its_scale_and_gets_no_untried_code():
    found = named("schools")
    assert (found.severity, found.parameters[0], found.code) == ("problem", "tau", "")
    assert "sets the scale of theta" in found.advice
    assert isinstance(found.picture, Pair)
    assert found.picture.x == ("tau", "log")


def test_neals_funnel_is_named():
    assert "narrower" in named("neal").evidence


def test_draws_alone_show_a_funnel_only_if_the_trouble_is_in_its_neck():
    v, z, other = normals(3)
    columns = {"v": 3 * v, "x": z * np.exp(1.5 * v)}
    assert of_columns({"divergent": v < -2}, **columns)[0].cause == "funnel"
    assert of_columns({"divergent": other < -2}, **columns)[0].cause == "unexplained"


def test_chains_frozen_in_a_neck_are_not_taken_for_modes():
    run = leapscope.sample(examples()["Eight schools"], sampler="nuts-slice", draws=300)
    assert [(it.cause, it.parameters[0]) for it in leapscope.diagnose(run)] == [("funnel", "tau")]
