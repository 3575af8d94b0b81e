import numpy as np
import pytest

from tests.support.diagnoses import named, normals, of_columns


def test_a_sign_that_the_data_cannot_tell_gives_modes():
    assert "positive" in named("sign").advice


@pytest.mark.parametrize("statistic", [None, "log_weight", "walker"])
def test_only_true_chains_can_show_modes(statistic):
    values = normals() + 20 * np.array([0, 0, 1, 1])[:, None]
    statistics = {statistic: np.zeros(values.shape, int)} if statistic else {}
    causes = [each.cause for each in of_columns(statistics, a=values)]
    assert ("modes" in causes) == (statistic is None)
