def test_diagnose_draws_the_first_finding_though_warm_up_stopped(qapp, command, tmp_path):
    (tmp_path / "flat.stan").write_text("parameters { real a; } model { }", "utf-8")
    assert command("diagnose", "flat.stan", "--figure", "why.svg").status == 0
    drawn = (tmp_path / "why.svg").read_text("utf-8")
    assert "improper" in drawn
    assert "iteration of warm-up" in drawn


def test_a_figure_of_another_kind_is_refused_before_sampling(command):
    outcome = command("diagnose", "--target", "normal", "--figure", "why.jpg")
    assert (outcome.status, outcome.out) == (2, "")
    assert ".png, .svg or .pdf" in outcome.err
