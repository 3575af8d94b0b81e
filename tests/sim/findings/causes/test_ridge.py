from tests.support.diagnoses import named, normals, of_columns


def test_a_product_is_a_ridge_and_no_parameter_is_to_be_dropped():
    assert "drop" not in named("product").advice.lower()


def test_a_ridge_is_a_problem_only_if_the_chains_crawl_along_it():
    for rho, severity in ((0.0, "note"), (0.99, "problem")):
        along, across = normals(rho=rho), 0.01 * normals(seed=2)
        found = of_columns(a=along + across, b=across - along)[0]
        assert (found.cause, found.severity) == ("ridge", severity)
        assert "b + a is known" in found.evidence or "a + b is known" in found.evidence
