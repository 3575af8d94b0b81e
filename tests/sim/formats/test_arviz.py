"""ArviZ's objects and NetCDF files, and arrays by name."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from samplers.errors import InputError
from sim.formats import arviz as groups
from sim.formats.load import load

RANDOM = np.random.default_rng(0)
TAU, Z = RANDOM.normal(size=(3, 30)), RANDOM.normal(size=(3, 30, 2, 3))
DIVERGING, BY = TAU > 1, ("chain", "draw")


def tree(tau=TAU, z=Z):
    """Its first ten draws are warm-up, and Z lies with its chains last."""
    values = xr.Dataset(
        {"tau": (BY, tau), "Z": ((*BY, "school", "year"), z)}, {"school": ["north", "east"]}
    )
    values["Z"] = values.Z.transpose("school", "draw", "year", "chain")
    stats = {"diverging": DIVERGING, "lp": -TAU, "step_size": 0 * TAU + 0.25}
    stats |= {"perf_counter_diff": 0 * TAU + 0.5, "energy_error": TAU}
    both = {"posterior": values, "sample_stats": xr.Dataset({n: (BY, v) for n, v in stats.items()})}
    kept = {name: group.isel(draw=slice(10, None)) for name, group in both.items()}
    early = {f"warmup_{name}": group.isel(draw=slice(10)) for name, group in both.items()}
    return xr.DataTree.from_dict(kept | early)


@pytest.fixture(params=["memory", "file"])
def opened(request, tmp_path, monkeypatch):
    monkeypatch.setattr(groups, "_READ_AT_ONCE", 25)

    def open_it(source):
        if request.param == "memory":
            return load(source)
        packed = {"/posterior": {"Z": {"zlib": True, "chunksizes": (1, 7, 2, 2)}}}
        encoding = packed if "posterior" in source else None
        source.to_netcdf(tmp_path / "fit.nc", engine="h5netcdf", encoding=encoding)
        return load(tmp_path / "fit.nc")

    return open_it


def test_elements_are_numbered_and_warm_up_is_marked(opened):
    fit = opened(tree())
    assert fit.names == ("tau", "Z[1,1]", "Z[1,2]", "Z[1,3]", "Z[2,1]", "Z[2,2]", "Z[2,3]")
    assert np.array_equal(fit["Z[2,1]"], Z[:, 10:, 1, 0])
    assert np.array_equal(fit.values(0, 0, 30), TAU)
    assert (fit.warmup, fit.origin.settings, fit.notices) == (10, {"warmup": 10}, ())
    assert fit.statistics == {"divergent", "log_density", "step_size"}
    assert fit.divergences(2) == np.flatnonzero(DIVERGING[2]).tolist()
    assert (fit.step_size(0), fit.inverse_metric(0), fit.seconds(0, 30)) == (0.25, None, (10, 5))


def test_a_chain_that_was_padded_with_nan_is_a_shorter_chain(opened):
    tau, z = TAU.copy(), Z.copy()
    tau[1, 25:] = z[1, 25:] = np.nan
    fit = opened(tree(tau, z))
    assert np.array_equal(fit["tau"], TAU[:, 10:25])
    assert "15 draws of chain 2" in fit.notices[0]


def test_groups_with_no_posterior_are_refused(opened):
    with pytest.raises(InputError, match="no posterior group"):
        opened(xr.DataTree.from_dict({"prior": xr.Dataset({"tau": (BY, TAU)})}))


def test_arrays_are_chains_by_draws_by_their_own_shape():
    fit = load({"tau": TAU.tolist(), "Z": Z, "diverging": DIVERGING})
    assert np.array_equal(fit["Z[1,3]"], Z[..., 0, 2])
    assert (fit.chains, len(fit.names), fit.statistics) == (3, 7, {"divergent"})


def test_flat_arrays_are_one_chain_and_a_data_frame_is_a_table():
    assert np.array_equal(load({"tau": TAU[0], "Z": Z[0]})["Z[2,1]"], Z[:1, :, 1, 0])
    frame = pd.DataFrame({"chain": np.repeat(list("abc"), 30), "tau": TAU.ravel()})
    assert np.array_equal(load(frame)["tau"], TAU)
    assert np.array_equal(load(frame.set_index("chain"))["tau"], TAU)


def test_lists_of_unequal_chains_are_cut_with_a_notice():
    fit = load({"tau": [TAU[0], TAU[1, :20]]})
    assert np.array_equal(fit["tau"], TAU[:2, :20])
    assert "differ in length" in fit.notices[0]


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({}, "nothing to load"),
        (TAU, "arrays by name"),
        ({"tau": TAU.T}, "30 chains of 3 draws"),
        ({"tau": TAU, "mu": TAU[:2]}, "mu and tau differ"),
        ({"tau": TAU, "mu": TAU[0]}, "tau has the shape"),
        ({"tau": 1.5}, "tau should be an array"),
        ({"tau": ["a", "b"]}, "tau should be an array"),
        ({"tau": [[1, 2], 3]}, "tau should be an array"),
    ],
)
def test_arrays_that_are_not_draws_are_refused(given, reason):
    with pytest.raises(InputError, match=reason):
        load(given)
