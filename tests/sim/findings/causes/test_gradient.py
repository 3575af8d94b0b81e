from tests.support.diagnoses import named


def test_a_wrong_gradient_is_pictured_against_differences():
    found = named("wrong-sign")
    assert found.severity == "problem"
    assert found.picture.supplied != found.picture.differenced
