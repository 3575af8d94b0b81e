from tests.support.diagnoses import named, normals, of_columns


def test_a_step_that_is_too_long_is_said_to_be():
    assert "Lower the step size" in named("long-step").advice


def test_the_one_chain_that_stands_still_is_picked_out():
    a = normals()
    a[2] = 0.3
    found = of_columns(a=a)[0]
    assert (found.cause, found.picture.chain) == ("stuck", 2)
