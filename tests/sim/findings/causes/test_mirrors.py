import leapscope
from tests.support.diagnoses import sampled


def test_a_mirrored_mode_is_a_problem_though_no_chain_went_there():
    diagnosis = leapscope.diagnose(sampled("sign", start=(0.0, 1.4)))
    (found,) = diagnosis
    assert (found.cause, found.parameters) == ("modes", ("root",))
    assert diagnosis.verdict == "The estimates cannot be trusted: unvisited mode (root)."
