import pytest

from tests.support.diagnoses import named, normals, of_columns


def test_a_brief_run_is_told_how_many_draws_to_take():
    assert "draws a chain, in place of" in named("brief").advice


@pytest.mark.parametrize(("iact", "severity"), [(130, "note"), (500, "problem")])
def test_an_ess_is_a_problem_only_well_short_of_the_wanted_one(iact, severity):
    (found,) = of_columns(a=normals(draws=10_000, rho=(iact - 1) / (iact + 1)))
    assert (found.cause, found.severity) == ("short", severity)
