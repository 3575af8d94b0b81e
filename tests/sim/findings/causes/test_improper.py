import numpy as np

from tests.support.diagnoses import named, normals, of_columns


def test_a_parameter_that_nothing_uses_needs_a_prior_and_is_not_to_be_dropped():
    found = named("unused")
    assert "proper prior" in found.advice
    assert "remove" not in found.advice


def test_a_vast_drift_at_no_cost_in_density_shows_without_the_model():
    a, steps = normals(2)
    found = of_columns({"log_density": -(a**2) / 2}, a=a, b=1e9 * np.cumsum(steps, axis=1))[0]
    assert (found.cause, found.parameters) == ("improper", ("b",))
