import numpy as np
import pytest

from sim.progress import Progress
from sim.spec import TargetSpec
from sim.studies.poster import BURN_IN, DRAWS, PRINTED, conduct, scripts

# From an independent implementation of the protocol.
REFERENCE = {
    "hmc": (292, (4.8501, 8.1880), (0.37620912, 0.09443613)),
    "mh": (272, (39.1451, 75.5150), (0.41299509, 0.39276343)),
}


def reproduced(gradient="exact"):
    return conduct(TargetSpec.of(gradient=gradient), None, Progress()).result


@pytest.mark.parametrize("sampler", REFERENCE)
def test_the_protocol_gives_the_reference_chain(sampler):
    accepted, iact, last = REFERENCE[sampler]
    run, report = next(each for each in reproduced() if each[0].spec.sampler == sampler)
    assert run.statistic("moved", BURN_IN, run.length).sum() == accepted
    assert run.positions(0, 0, run.length)[-1] == pytest.approx(last, abs=1e-8)
    assert [DRAWS / each.estimate.ess for each in report.parameters] == pytest.approx(
        iact, abs=1e-4
    )


def test_every_printed_figure_but_the_timings_is_reproduced():
    for run, report in reproduced()[:2]:
        printed, sizes = PRINTED[run.spec.sampler], [p.estimate.ess for p in report.parameters]
        assert f"{report.acceptance:.3f}" == printed.acceptance
        assert tuple(f"{ess:.1f}" for ess in sizes) == printed.ess
        assert tuple(f"{DRAWS / ess:.1f}" for ess in sizes) == printed.iact


def test_the_untabulated_samplers_make_as_many_draws():
    found = [(run.spec.sampler, report.draws) for run, report in reproduced()[2:]]
    assert found == [("nuts-slice", DRAWS), ("rejection", DRAWS)]


def test_forward_differences_move_hmc_slightly_and_leave_mh_alone():
    exact, rough = (
        [run.positions(0, 0, 50) for run, _ in reproduced(kind)[:2]]
        for kind in ("exact", "forward-difference")
    )
    assert 0 < np.abs(exact[0] - rough[0]).max() < 0.01
    assert np.array_equal(exact[1], rough[1])


def test_one_stream_serves_hmc_and_then_mh():
    stream = np.random.RandomState(7)
    rows = [[stream.randn(), stream.randn(), stream.rand()] for _ in range(BURN_IN + DRAWS + 1)]
    assert scripts(7)["hmc"].tolist() == rows[:-1]
    assert scripts(7)["mh"][0].tolist() == rows[-1]
