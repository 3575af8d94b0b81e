import csv
import io
import re
from importlib.resources import files

import numpy as np
import pytest
from PIL import Image, ImageColor

from app.cli.main import main
from app.export.pages.pictures import painted
from app.export.pages.report import report_page
from app.export.pages.writer import Picture
from app.theme import LIGHT
from sim.draws import ArrayDraws
from sim.findings.diagnose import diagnose
from sim.posterior import Posterior
from sim.report import analyse
from tests.support.browser import DESK, PHONE
from tests.support.diagnoses import normals

SCHOOLS = """data { int J; vector[J] y; vector[J] sigma; }
parameters {
  real mu; real<lower=0> tau; /* as in
  Acme Ltd/old fits */ vector[J] theta;
  // written for Acme
}
model {
  mu ~ normal(0, 5); tau ~ cauchy(0, 5);
  theta ~ normal(mu, tau); // see /srv/Acme/notes
  y ~ normal(theta, sigma);
}
generated quantities { vector[J] copied = y + 7000; }
"""


def without_pictures(text):
    return re.sub(r'src="data:[^"]*"', "", text)


def page_of(draws, paint=painted):
    posterior = Posterior(draws)
    report = analyse(posterior)
    return report_page(posterior, report, diagnose(posterior, report), paint)


@pytest.fixture(scope="module")
def schools(tmp_path_factory, qapp):
    folder = tmp_path_factory.mktemp("Acme Ltd")
    (folder / "schools.stan").write_text(SCHOOLS, "utf-8")
    data = (files("resources") / "models" / "eight_schools.json").read_bytes()
    (folder / "schools.json").write_bytes(data)
    outputs = "--report", folder / "fit.html", "--csv", folder / "fit.csv"
    with pytest.raises(SystemExit, match="0"):
        main(["diagnose", str(folder / "schools.stan"), *map(str, outputs)])
    return folder / "fit.html"


@pytest.mark.parametrize("size", [DESK, PHONE])
def test_a_report_gives_the_verdict_the_cause_and_the_cure(schools, reader, size):
    reader.open(schools, size)
    assert not reader.faults()
    (verdict,) = reader.seen(".verdict.problem")
    assert "cannot be trusted" in verdict.text
    assert reader.is_on_screen(verdict)
    titles = ["Findings", "The cure", "Intervals", "The worst traces", "Settings"]
    assert [each.text for each in reader.seen("h2")] == titles
    assert "A funnel in tau" in reader.text
    assert "schools.stan:9: theta ~ normal(mu, tau);" in reader.text
    assert "against tau" in reader.seen(".card img")[0].get_attribute("alt")
    before, after = reader.seen("h2 ~ .beside figure")[:2]
    assert re.fullmatch(r"Before: \d\d+ divergences", before.text)
    assert "theta_raw" in after.find_element("tag name", "img").get_attribute("alt")
    assert any("theta_raw ~ std_normal()" in each.text for each in reader.seen("ins"))
    assert re.search(r"before\s+after\s+divergences\s+\d\d+\s+\d\s", reader.text)
    assert re.search(r"seed\s+42.*metric\s+stan.*Leapscope \d.*stanli \d", reader.text, re.DOTALL)


def test_its_intervals_are_those_of_the_metrics(schools, reader):
    reader.open(schools)
    rows = list(csv.DictReader(schools.with_suffix(".csv").read_text("utf-8").splitlines()))
    for row in rows[:10]:
        shown = re.search(rf"^{re.escape(row['parameter'])}\t(.*)", reader.text, re.MULTILINE)
        figures = [float(each) for each in shown[1].replace("−", "-").split()[:3]]
        assert figures == pytest.approx([float(row[it]) for it in ("q50", "q5", "q95")], abs=0.051)


def test_it_holds_no_data_and_no_folder_and_is_small(schools):
    text = without_pictures(schools.read_text("utf-8"))
    assert not re.search("Acme|pytest|copied|7,?028", text)
    assert "8 constant columns" in text
    assert schools.stat().st_size < 2e6


def test_in_print_nothing_is_cut_off(schools, reader):
    reader.open(schools, (680, 1000))  # A4 within its margins
    reader.medium("print")
    assert not reader.faults()
    assert len(reader.seen("img")) == len(reader.browser.find_elements("css selector", "img"))


def test_names_stay_text_and_the_folders_of_a_fit_are_cut(command, tmp_path, reader, qapp):
    name = "<script>document.title='ran'</script>\"><img src=x>"
    for chain, values in enumerate(normals(2, draws=200).transpose(1, 2, 0)[:2]):
        (folder := tmp_path / f"Acme {chain}").mkdir()
        with (folder / "out.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([[name, "b" * 300], *(values + 9 * chain)])
    fits = "Acme 0/out.csv", "Acme 1/out.csv"
    assert command("diagnose", *fits, "--report", "r.html").status == 0
    reader.open(tmp_path / "r.html", PHONE)
    assert not reader.faults()
    assert name in reader.text
    assert reader.browser.title == "out.csv and 1 more"
    assert reader.ask("document.scripts.length") == 0
    assert "Acme" not in without_pictures(reader.browser.page_source)


def test_a_fit_with_no_draws_has_a_report(command, tmp_path, qapp):
    (tmp_path / "flat.stan").write_text("parameters { real x; } model { target += 0; }", "utf-8")
    assert command("diagnose", "flat.stan", "--report", "r.html").status == 0
    assert "improper" in (tmp_path / "r.html").read_text("utf-8")


def test_a_report_replaces_only_a_page_of_ours(command, tmp_path):
    (tmp_path / "index.html").write_text("<!doctype html><html>Mine", "utf-8")
    for name, why in (("index.html", "not a page from Leapscope"), ("r.pdf", "end in .html")):
        outcome = command("diagnose", "--target", "normal", "--report", name)
        assert (outcome.status, outcome.out) == (2, "")
        assert why in outcome.err


def test_a_wide_fit_shows_its_worst_and_no_more():
    values = normals(600, draws=60)
    values[417, 0] += 5
    columns = {f"v{at // 20}[{at % 20 + 1}]": each for at, each in enumerate(values)}
    text = page_of(ArrayDraws(columns), lambda it: Picture(b"", *it.size, it.words))
    assert '<th scope="row">v20[18]</th>' in text
    assert "These are 40 of 600" in text
    assert "24 more arrays" in text
    assert text.count("<img") < 15


def test_a_picture_is_the_plot_on_white_paper(qapp):
    pictures = []
    page_of(
        ArrayDraws({"a": normals(draws=200)}),
        lambda it: pictures.append(painted(it)) or pictures[-1],
    )
    pixels = np.asarray(Image.open(io.BytesIO(pictures[-1].data)).convert("RGB"))
    assert (pixels[0] == 255).all()
    for chain in LIGHT.chains[:4]:  # few as its colours are, the legend's are among them
        assert np.abs(pixels - np.array(ImageColor.getrgb(chain))).max(axis=2).min() < 16


@pytest.mark.qt_log_level_fail("WARNING")
def test_draws_that_are_not_finite_are_reported_quietly(qapp):
    columns = {"a[1]": np.full((2, 50), np.nan), "a[2]": np.full((2, 50), np.inf)}
    assert "not finite" in page_of(ArrayDraws(columns))
