import numpy as np
import pytest
from scipy.stats import norm

import leapscope
from sim.diagnostics import intervals
from sim.draws.series import Series

SHARES, COLUMNS = (0.05, 0.5, 0.95), ("q5", "q50", "q95")


@pytest.mark.parametrize("most", [10, 1 << 30], ids=["gathered", "sorted whole"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (3, 7), (4, 60_001)])
def test_the_quantiles_are_numpy_s(monkeypatch, most, shape):
    monkeypatch.setattr(intervals, "_SORTED_WHOLE", most)
    x = np.random.default_rng(0).standard_cauchy(shape)
    for values in (x, x.cumsum(axis=1), x.round(), x + 100 * (np.arange(shape[1]) % 2)):
        assert intervals.interval(Series.of(values)) == pytest.approx(
            np.quantile(values, SHARES), 1e-9
        )
    x[0, -1] = np.nan
    assert np.isnan(intervals.interval(Series.of(x))).all()


def test_the_metrics_leave_out_warm_up_and_heed_weights():
    x = 2 * np.random.default_rng(0).normal(size=(2, 20_000))
    (row,) = leapscope.metrics(leapscope.load({"x": x}, discard=500))
    assert [row[name] for name in COLUMNS] == pytest.approx(np.quantile(x[:, 500:], SHARES))
    (row,) = leapscope.metrics(
        leapscope.load(x=x, log_weight=norm.logpdf(x, 1) - norm.logpdf(x, 0, 2))
    )
    error = (0.05 * 0.95 / row["ess"]) ** 0.5 / norm.pdf(1.645)
    assert [row[name] for name in COLUMNS] == pytest.approx(norm.ppf(SHARES, 1), abs=4 * error)
