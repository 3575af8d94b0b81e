"""ArviZ's objects and NetCDF files, and arrays by name."""

import h5netcdf
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from samplers.errors import InputError
from sim.formats import labelled as groups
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
        encoding = packed if "posterior" in source and source["posterior"].Z.ndim == 4 else None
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


def test_coordinates_label_the_elements_and_either_name_finds_one(opened):
    days = np.array(["2024-03-01", "2024-03-08", "2024-03-15"], "datetime64[ns]")
    fit = opened(tree()["posterior"].to_dataset().assign_coords(year=days))
    assert fit.labels[:3] == ("tau", "Z[north,2024-03-01]", "Z[north,2024-03-08]")
    assert np.array_equal(fit["Z[east,2024-03-15]"], fit["Z[2,3]"])
    assert fit.naming.labelled("Z[2,1], not XZ[2,1].") == "Z[east,2024-03-01], not XZ[2,1]."


@pytest.mark.parametrize(
    ("labels", "shown"),
    [([0, 1], "1"), ([1, 2], "1"), ([2, 5], "at=2"), ([1990, 2000], "1990"), (["a", "a"], "1")],
)
def test_a_label_is_never_taken_for_another_element_s_number(opened, labels, shown):
    fit = opened(xr.Dataset({"b": ((*BY, "at"), Z[..., 0])}, {"at": labels}))
    assert fit.labels[0] == f"b[{shown}]"
    assert np.array_equal(fit[fit.labels[0]], Z[..., 0, 0])


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_every_group_goes_back_to_arviz_as_it_came(opened):
    given = tree()
    given["observed_data"] = xr.Dataset({"y": ("school", [1.5, 2])}, {"school": ["north", "east"]})
    back = opened(given).to_arviz()
    for name, group in given.children.items():
        assert back[name].identical(group.to_dataset())
    back["observed_data"]["y"][0] = 0
    assert given["observed_data"]["y"][0] == 1.5


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_files_go_back_joined_and_one_that_has_gone_keeps_its_coordinates(tmp_path):
    paths = [tmp_path / "a.nc", tmp_path / "b.nc"]
    for shift, path in enumerate(paths):
        tree(TAU + shift).to_netcdf(path, engine="h5netcdf")
    fit = load(paths)
    assert np.array_equal(fit.to_arviz().posterior["tau"], fit["tau"])
    paths[1].unlink()
    with pytest.warns(UserWarning, match="has changed since"):
        back = fit.to_arviz().posterior
    assert np.array_equal(back["Z"].sel(school="east"), fit["Z"][:, :, 1])


def test_statistics_of_several_steps_are_combined(opened):
    both = np.stack([DIVERGING, TAU < -1], axis=-1)
    stats = {"diverging": both, "n_steps": both + 3, "energy": 1.0 * both}
    stats["reached_max_tree_depth"] = both
    groups = {"sample_stats": xr.Dataset({n: ((*BY, "step"), v) for n, v in stats.items()})}
    fit = opened(
        xr.DataTree.from_dict(groups | {"/posterior": xr.Dataset({"Z": ((*BY, "a", "b"), Z)})})
    )
    for name in ("divergent", "saturated"):
        assert np.array_equal(fit.statistic(name, 0, 30), abs(TAU) > 1)
    assert np.array_equal(fit.statistic("evaluations", 0, 30), 6 + (abs(TAU) > 1))
    assert "left out: energy" in fit.notices[0]
    assert load(tau=TAU, diverging=both).divergences(0) == fit.divergences(0)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_potential_energy_saved_as_lp_gets_the_right_sign(sign):
    lp = -(TAU**2) / 2
    fit = load(tau=TAU, lp=sign * lp, energy=Z[..., 0, 0] ** 2 / 2 - lp)
    assert np.array_equal(fit.statistic("log_density", 0, 30), lp)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_one_chain_and_extracted_draws_are_read_and_a_random_subset_is_refused(opened):
    import arviz

    assert np.array_equal(opened(tree().isel(chain=1))["Z"], Z[1:2, 10:])
    data = arviz.from_dict({"tau": TAU, "Z": Z}, sample_stats={"diverging": DIVERGING})
    assert load(data.sel(chain=2)).divergences(0) == np.flatnonzero(DIVERGING[2]).tolist()
    extracted = arviz.extract(data)
    for source in (extracted, extracted["tau"], extracted["tau"].to_dataframe()):
        assert np.array_equal(load(source)["tau"], TAU)
    assert np.array_equal(load(extracted)["Z"], Z)
    with pytest.raises(InputError, match="without num_samples"):
        load(arviz.extract(data, num_samples=40, rng=0))


def test_a_small_file_that_unpacks_to_gigabytes_is_refused_unread(tmp_path):
    with h5netcdf.File(tmp_path / "fit.nc", "w") as file:
        file.dimensions = {"chain": 4, "draw": 100_000_000}
        file.create_variable("tau", BY, float, chunks=(1, 1000), compression="gzip")
    with pytest.raises(InputError, match="would unpack to 3,200 MB"):
        load(tmp_path / "fit.nc")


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
