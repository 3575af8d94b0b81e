import zipfile


def test_a_warm_up_that_stops_is_a_finding(command, rows_of, tmp_path):
    (tmp_path / "flat.stan").write_text("parameters { real x; } model { target += 0; }", "utf-8")
    outcome = command("diagnose", "flat.stan", "--csv", "m.csv", "--findings-csv", "f.csv")
    assert outcome.status == 0
    (row,) = rows_of("f.csv")
    assert list(row) == ["cause", "severity", "parameters", "evidence", "advice", "cure"]
    assert list(row.values())[:3] == ["improper", "problem", "x"]
    assert rows_of("m.csv")[0]["parameter"] == "x"


def test_a_healthy_fit_is_judged_by_its_target_and_has_no_findings(command, rows_of, tmp_path):
    command("sample", "--target", "normal", "--draws-csv", "d.csv")
    files = "--csv", "m.csv", "--findings-csv", "f.csv"
    outcome = command("diagnose", "d.csv", "--target", "normal", *files)
    assert "No problem was found. The draws agree with the truth" in outcome.out
    assert float(rows_of("m.csv")[0]["true_sd"]) == 1
    assert (tmp_path / "f.csv").read_text(
        "utf-8"
    ) == "cause,severity,parameters,evidence,advice,cure\n"


def test_nothing_to_diagnose_and_writing_over_the_fit_are_refused(command, tmp_path):
    (tmp_path / "d.csv").write_text("a\n1\n2\n", "utf-8")
    assert command("diagnose").status == 2
    assert command("diagnose", "d.csv", "--csv", "d.csv").status == 2
    assert (tmp_path / "d.csv").read_text("utf-8") == "a\n1\n2\n"


def test_a_pattern_that_the_shell_left_alone_names_its_files(command):
    command("sample", "--target", "normal", "--stan-csv", "fit.csv")
    assert "fit_1.csv and 3 more: 4 × 1,000 draws" in command("diagnose", "fit_*.csv").out
    assert "fit_1.csv and 3 more" in command("diagnose", "fit_*").out
    assert "is an input" in command("diagnose", "fit_*", "--stan-csv", "fit.csv").err
    assert "cannot read other_*.csv" in command("diagnose", "other_*.csv").err


def test_data_may_follow_its_model_and_is_never_written_over(command, tmp_path):
    text = "data { real y; } parameters { real x; } model { x ~ normal(y, 1); }"
    (tmp_path / "m.stan").write_text(text, "utf-8")
    for name in ("a.json", "b.json"):
        (tmp_path / name).write_text('{"y": 1}', "utf-8")
    assert "m.stan with b.json" in command("diagnose", "m.stan", "b.json").out
    with zipfile.ZipFile(tmp_path / "c.json.zip", "w") as archive:
        archive.writestr("c.json", '{"y": 1}')
    assert "m.stan with c.json.zip" in command("diagnose", "m.stan", "c.json.zip").out
    assert "is not a table" in command("diagnose", "m.stan", "b.json", "--csv", "a.json").err
    (tmp_path / "d.rdump").write_text("y <- 1", "utf-8")
    for name in ("c.json.zip", "d.rdump"):
        before = (tmp_path / name).read_bytes()
        assert "is an input" in command("diagnose", "m.stan", name, "--csv", name).err
        assert (tmp_path / name).read_bytes() == before


def test_an_ensemble_is_counted_in_sweeps_and_its_burn_in_can_be_discarded(
    command, tmp_path, rows_of
):
    rows = (
        f"{w},{100 * (sweep < 10) + (sweep * w % 7) / 7}" for sweep in range(30) for w in range(4)
    )
    (tmp_path / "walkers.csv").write_text("\n".join(["walker,x", *rows]), "utf-8")
    outcome = command("diagnose", "walkers.csv", "--discard", 10, "--csv", "out.csv")
    assert "1 × 20 sweeps of 4 walkers" in outcome.out
    assert float(rows_of("out.csv")[0]["q95"]) < 1


FUNNEL = """parameters { real<lower=0> tau; vector[6] theta; }
model {
  tau ~ lognormal(0, 1.5);
  theta ~ normal(0, tau);  // Größe
}
"""


def test_a_cure_is_shown_and_saved_and_the_model_is_left_alone(command, rows_of, tmp_path):
    (tmp_path / "m.stan").write_text(FUNNEL, "utf-8")
    flags = "--model", "m.stan", "--findings-csv", "f.csv"
    outcome = command("diagnose", *flags, "--cured", "better.stan")
    assert outcome.status == 0
    for shown in (
        "m.stan:4: theta ~ normal(0, tau);",
        "+  theta_raw ~ std",
        "is unchanged",
        "after",
    ):
        assert shown in outcome.out
    assert [(row["cause"], row["cure"]) for row in rows_of("f.csv")] == [("funnel", "same")]
    assert "std_normal();  // Größe" in (tmp_path / "better.stan").read_text("utf-8")
    assert command("diagnose", *flags, "--cured", "m.stan").status == 2
    assert (tmp_path / "m.stan").read_text("utf-8") == FUNNEL


def test_no_file_is_written_where_no_cure_is_needed_or_possible(command, tmp_path):
    (tmp_path / "m.stan").write_text("parameters { real x; } model { x ~ normal(0, 1); }", "utf-8")
    assert "no cure is needed" in command("diagnose", "m.stan", "--cured", "c.stan").out
    assert command("diagnose", "--target", "funnel", "--cured", "c.stan").status == 2
    assert not (tmp_path / "c.stan").exists()


def test_a_model_is_run_as_stan_would_unless_a_flag_that_help_leaves_out_says_otherwise(
    command, tmp_path
):
    (tmp_path / "m.stan").write_text("parameters { real x; } model { x ~ normal(0, 1); }", "utf-8")
    assert "--metric" not in command("diagnose", "--help").out
    assert "adapted, stan" in command("diagnose", "m.stan").out
    assert "adapted, dense" in command("diagnose", "m.stan", "--metric", "dense").out
