"""Plain tables as R, pandas and Excel save them, and as people type them."""

import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from samplers.errors import Cancelled, InputError
from sim.draws import parts
from sim.formats import load as loading
from sim.formats.load import load
from sim.formats.tables import reading as text
from sim.progress import Progress

DRAWS = np.random.default_rng(0).normal(size=(2, 40, 2)).round(4)
FRAME = pd.DataFrame(
    {
        "chain": np.repeat([1, 2], 40),
        "draw": np.tile(np.arange(1, 41), 2),
        "mu": DRAWS[..., 0].ravel(),
        "Z[2,3]": DRAWS[..., 1].ravel(),
    }
)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
SHUFFLED = FRAME.sample(frac=1, random_state=0)
POSTERIOR = FRAME.set_axis([".chain", ".iteration", "mu", "Z.2.3."], axis=1)


def saved_by_numpy(rows, **options):
    np.savetxt(file := io.StringIO(), rows, **options)
    return file.getvalue()


FORMS = {
    "pandas": FRAME.to_csv(),
    "pandas, twice": pd.read_csv(io.StringIO(FRAME.to_csv())).to_csv(),
    "shuffled": SHUFFLED.to_csv(index=False),
    "shuffled, with only an index": SHUFFLED.drop(columns="draw").to_csv(),
    "interleaved, with no draw": FRAME.sort_values("draw").drop(columns="draw").to_csv(index=False),
    "R's posterior": POSTERIOR.assign(**{".draw": range(80), "X": range(80)}).to_csv(quoting=2),
    "write.table": FRAME.rename(index=str).to_csv(sep=" ", quoting=2, index_label=False),
    "write.csv2": FRAME.to_csv(sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(decimal=","),
    "Excel": "\ufeffsep=;\r\n"
    + FRAME.to_csv(sep=";", index=False, lineterminator=";\r\n")
    + ";;;;",
    "old Mac": CLEAN.replace("\n", "\r"),
    "tabs": FRAME.to_csv(sep="\t", index=False),
    "aligned": FRAME.to_string(index=False),
    "NumPy": saved_by_numpy(FRAME, header="chain draw mu Z[2,3]"),
    "typed": "My draws\n\n" + CLEAN.replace('"', "").replace(",", ", ").replace("-", "−").rstrip(),
    "ArviZ's data frame": FRAME.assign(other=0.5)
    .set_axis(
        ["chain", "draw", ("posterior", "mu"), ("posterior", "Z[2,3]", "a"), ("prior", "mu")],
        axis=1,
    )
    .to_csv(),
    "aligned, with an index": SHUFFLED.to_string(),
    "Excel's Unicode text": FRAME.to_csv(sep="\t", index=False).encode("utf-16"),
    "Markdown": FRAME.to_csv(sep="|", index=False).replace("\n", "\n|:--|--|--|--|\n", 1),
    "joined": FRAME[:40].to_csv() + FRAME[40:].to_csv(),
    "numbered": SHUFFLED.to_csv(index=False).replace("chain,draw", "Chain #,sample"),
    "capitals": CLEAN.replace("chain,draw", "Chain ,Iteration"),
    "named chains": FRAME.assign(
        chain=np.repeat(["chain:1", "chain:2"], 40), by="me; you"
    ).to_csv(),
}


@pytest.mark.parametrize("block", [200, 1 << 20])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_draws(write, monkeypatch, form, block):
    monkeypatch.setattr(text, "_BLOCK", block)
    fit = load(write(FORMS[form]))
    assert fit.names == ("mu", "Z[2,3]")
    assert np.array_equal([fit.positions(chain, 0, 99) for chain in range(fit.chains)], DRAWS)


@pytest.mark.parametrize(
    ("header", "names", "noticed"),
    [
        ("a.1,a.2,sigma.y", ("a[1]", "a[2]", "sigma.y"), False),
        ('"a[1, 2]",z.1.real,σ', ("a[1,2]", "z[1].real", "σ"), False),
        ("a[0],a[1],b[2]", ("a[1]", "a[2]", "b[2]"), True),
        ("a__0_0,a__0_1,b", ("a[1,1]", "a[1,2]", "b"), True),
        ("a[north],a[east],draw", ("a[1]", "a[2]", "draw"), True),
        ("0,1,2", ("x[1]", "x[2]", "x[3]"), False),
        ("", ("x[1]", "x[2]", "x[3]"), True),
    ],
)
def test_names_are_as_stan_s_users_write_them(write, header, names, noticed):
    fit = load(write(f"{header}\n0.5,1.5,9.5\n0.25,1,2.5\n"))
    assert (fit.names, bool(fit.notices), fit[names[2]].tolist()) == (names, noticed, [[9.5, 2.5]])


def test_our_own_statistics_are_not_parameters(write):
    header = (
        "chain,draw,walker,energy,lp,log_density,acceptance,evaluations,tree_depth,divergent,energy"
    )
    rows = [
        f"1,{draw},{walker},{draw}.{walker},1.5,-1,0.5,3,,0,9,-2"
        for walker in (1, 2)
        for draw in (1, 2)
    ]
    fit = load(write("\n".join([f"{header},log_weight", *rows])))
    assert (fit.names, fit.notices) == (("energy", "lp"), ())
    assert fit["energy"].tolist() == [[1.1, 1.2, 2.1, 2.2]]
    assert fit.statistic("walker", 0, 4).tolist() == [[1, 2, 1, 2]]
    assert "log_weight" in fit.statistics
    assert "tree_depth" not in fit.statistics


def test_flags_and_warm_up_may_be_words(write):
    rows = "1,FALSE,0.3,FALSE\n2,FALSE,0.4,TRUE\n1,TRUE,0.1,FALSE\n2,TRUE,0.2,FALSE\n"
    fit = load(write("draw,warmup,mu,diverging\n" + rows))
    assert (fit.warmup, fit["mu"].tolist(), fit.divergences(0)) == (2, [[0.3, 0.4]], [3])


def test_draws_during_which_the_step_size_is_tuned_are_warm_up(write):
    fit = load(write(FRAME.assign(stepsize__=FRAME.draw.clip(upper=16) / 10).to_csv()))
    assert np.array_equal(fit["mu"], DRAWS[:, 15:, 0])
    assert "first 15 draws, which count as warm-up" in fit.notices[0]
    assert not load(write(FRAME[["mu"]].assign(stepsize__=FRAME.chain / 10).to_csv())).warmup


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_names_are_intact_however_they_were_encoded(write, encoding):
    fit = load(write(f"# Größe\n{CLEAN}".replace("mu", "Größe[Zürich]").encode(encoding)))
    assert np.array_equal(fit["Größe[Zürich]"], DRAWS[..., 0])


def test_no_column_of_numbers_escapes_being_checked(write):
    fit = load(write(FRAME.assign(energy=FRAME.mu, lost=np.nan).to_csv()))
    assert fit.names == ("mu", "Z[2,3]", "energy", "lost")


def test_missing_cells_constants_and_unequal_chains_are_kept_with_notices(write):
    frame = FRAME.assign(one=1, gap=FRAME.mu.mask(FRAME.draw == 3))[:-5]
    fit = load(write(frame.to_csv(na_rep="NA")))
    assert np.array_equal(fit["mu"], DRAWS[:, :35, 0])
    assert (np.isnan(fit["gap"]).sum(), fit["one"].sum()) == (2, 70)
    assert "no estimate of gap" in fit.notices[0]
    assert "35 draws of chain 2" in fit.notices[1]


@pytest.mark.parametrize("ending", ["2,41,0.3", "2,41,0.3,-", "2,41,0.3,1e"])
def test_a_half_written_last_line_is_left_out_with_a_notice(write, ending):
    fit = load(write(CLEAN + ending))
    assert np.array_equal(fit["mu"], DRAWS[..., 0])
    assert "the middle of line 82" in fit.notices[0]


@pytest.mark.parametrize("content", ["mu\n1,25\n4,5\n", "mu;tau\n1,250;2,125\n4,500;3,125\n"])
def test_decimal_commas_are_known_in_narrow_tables(write, content):
    assert load(write(content))["mu"].tolist() == [[1.25, 4.5]]


def test_a_column_that_counts_equal_blocks_numbers_the_chains(write):
    fit = load(write(FRAME.rename(columns={"chain": "run"}).to_csv()))
    assert np.array_equal(fit["mu"], DRAWS[..., 0])
    assert "run counts equal blocks" in fit.notices[0]


def test_a_file_for_each_chain_may_order_its_columns_as_it_likes(write):
    first, second = FRAME[:40], FRAME[40:].iloc[:, ::-1]
    fit = load([write(first.to_csv(), "a.csv"), str(write(second.to_csv(), "b.csv"))])
    assert np.array_equal(fit["mu"], DRAWS[..., 0])


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "holds no draws"),
        ("chain,mu\n", "holds no draws"),
        ("chain,draw\n1,1\n1,2\n", "holds no parameters"),
        ("mu,tau\n0.5,1\n#DIV/0!,2\n", "line 3: '#DIV/0!' in column mu"),
        ("mu,tau\nm,kg\n0.5,1\n", "line 2: 'm' in column mu"),
        (",mu,tau\n-,m,kg\n0,0.5,1\n", "line 2: '-' in column 1"),
        ("mu;tau\n0.5;1,250\n0.7;1,300\n", "line 2: '1,250'.*one decimal mark"),
        ("mu,tau\n0,52,1,5\n0,71,2,5\n", "no commas in its numbers"),
        ("mu,tau\n0.5,1\n0.7\n", "line 3: expected 2 cells"),
        ("mu,mu\n0.5,1\n", "more than one column for mu"),
        ("mu,\n0.5,1.5\n", "column 2 has no name"),
        ("1,1,0.5\n1,2,0.7\n", "needs a first line of names"),
        ("chain,mu\n1,0.5\n,0.7\n", "row 2 has no number under chain"),
        (FRAME.drop(columns="chain").to_csv(), "draw 1 appears twice"),
        ("name,Mean,MCSE,R_hat\nmu,0.5,0.1,1\n", "a summary"),
        ("Iteration,Parameter,value\n1,mu,0.5\n", "a row for each value"),
        ("lp_approx__,lp__,mu\n1,1,0.5\n", "pathfinder"),
        (b"\x1f\x8b\x08", "is compressed"),
        ("mu\n0.5\nmu\n0.7\n", "line 3: the names come again"),
        (b"PK\x03\x04", "workbook"),
        (b"\x89PNG\0", "not text"),
        (b"\x89HDF\r\n\x1a\n", "damaged"),
    ],
    ids=range(22),
)
def test_what_is_unclear_or_not_draws_is_refused_by_name(write, content, reason):
    with pytest.raises(InputError, match=f"draws.csv.*{reason}"):
        load(write(content))


def test_a_pattern_and_a_data_frame_with_words_give_the_same_fit(write, tmp_path):
    write(FRAME[:40].to_csv(), "fit_1.csv")
    write(FRAME[40:].to_csv(), "fit_2.csv")
    for source in (tmp_path / "fit_*.csv", tmp_path.glob("*.csv"), FRAME.assign(by="me")):
        fit = load(source)
        assert (list(fit), fit["mu"].tolist()) == (["mu", "Z[2,3]"], DRAWS[..., 0].tolist())


def test_paths_that_cannot_serve_are_refused(write, tmp_path):
    path = write(CLEAN)
    for given, reason in [([tmp_path], "folder"), (["no.csv"], "no.csv"), ([path] * 2, "twice")]:
        with pytest.raises(InputError, match=reason):
            load(*given)


@pytest.mark.parametrize(
    ("module", "limit", "most"),
    [(loading, "MOST_BYTES", 100), (parts, "MOST_NUMBERS", 100), (parts, "MOST_CHAINS", 1)],
)
def test_a_fit_past_a_limit_is_refused(write, monkeypatch, module, limit, most):
    monkeypatch.setattr(module, limit, most)
    with pytest.raises(InputError, match=r"draws\.csv is too large"):
        load(write(CLEAN))


def test_opening_takes_under_twice_the_numbers_size_and_tells_its_progress(write, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK", 1 << 14)
    rows, shares = np.random.default_rng(0).normal(size=(2000, 100)), []
    path = write(saved_by_numpy(rows, fmt="%.3f", delimiter=","))
    tracemalloc.start()
    load(path, progress=Progress(shares.append))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * rows.nbytes
    assert (shares, shares[-1], len(shares) > 50) == (sorted(shares), 1, True)


def test_opening_can_be_cancelled(write):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        load(write(CLEAN), progress=progress)
