from sim.findings.finding import Replay
from tests.support.diagnoses import named, normals, of_columns, sampled


def test_a_boundary_gives_the_models_words_the_bound_and_a_path():
    found = named("unbounded-chance")
    assert "binomial" in found.evidence
    assert ("p is at least 0" in found.advice, found.code) == (True, "")
    assert isinstance(found.picture, Replay)
    assert sampled("unbounded-chance").replay(*found.picture[:2]).draw.divergent


def test_draws_that_stop_dead_show_a_boundary_without_the_model():
    a, b = normals(2)
    found = of_columns({"divergent": b > 1, "log_density": -(a**2) / 2}, a=abs(a))[0]
    assert (found.cause, found.parameters) == ("boundary", ("a",))
