from tests.support.diagnoses import named


def test_an_exactly_flat_direction_is_named_and_no_parameter_is_to_be_dropped():
    found = named("flat-sum")
    assert "leaves the density the same" in found.evidence
    assert "drop" not in found.advice.lower()
