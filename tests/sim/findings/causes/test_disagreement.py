import numpy as np

from tests.support.diagnoses import normals, of_columns


def test_chains_that_each_mix_to_another_answer_are_not_told_to_run_for_longer():
    (found,) = of_columns(a=normals() + np.array([[0], [0], [0], [2]]))
    assert (found.title, found.severity) == ("Chains that disagree on a", "problem")
    assert "same model and data" in found.advice
