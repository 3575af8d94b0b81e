from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage, QTextCursor
from PySide6.QtTest import QTest

from app.export.evidence import save_evidence
from app.state.evidence import evidence
from sim.findings.finding import Axis, Diagnosis, Finding, Pair, Replay, Slopes, Trace
from tests.support.fits import schools_run
from tests.support.user import LEFT, NO_KEYS

FUNNEL = Pair(Axis("tau", "log"), Axis("theta[1]"), (0.0, 2.0), "unstable")
FINDING = Finding("funnel", "problem", "A <b>title", ("tau",), "Its numbers.", "A cure.", FUNNEL)


def words_in(path):
    return " ".join(ElementTree.parse(path).getroot().itertext())


def test_a_click_on_a_finding_shows_its_evidence_and_a_divergence_there_replays(user):
    user.start(500, target="funnel", dim=3)
    text, finding = user.panel("warnings").text, user.workspace.diagnosis[0]
    assert finding.evidence in text.toPlainText()
    assert not user.window.docks["evidence"].isVisible()
    card = QTextCursor(text.document().find(finding.title).block())
    QTest.mouseClick(text.viewport(), LEFT, NO_KEYS, text.cursorRect(card).center())
    user.wait()
    assert user.window.docks["evidence"].is_seen
    assert user.window.docks["warnings"].is_seen
    panel = user.panel("evidence")
    assert finding.title in panel.picture.title.text()
    assert "evidence" not in str(user.window.current_layout())
    user.click_at(panel.picture.plot, panel.found.divergent[0])
    assert user.workspace.frame.recording.draw["divergent"]
    assert user.window.docks["density"].is_seen


def test_evidence_is_on_the_scale_asked_for_and_a_path_ends_where_it_failed():
    run = schools_run()
    found = evidence(run, FINDING, run.length)
    np.testing.assert_allclose(10 ** found.chains[1][:, 0], run["tau"][1])
    assert found.band[0] < found.spans[0][0]
    assert found.band[1] == pytest.approx(np.log10(2))
    for chain, iteration in found.places[:6]:
        replayed = replace(FINDING, picture=Replay(chain, iteration, FUNNEL))
        path, recording = evidence(run, replayed, run.length).path, run.replay(chain, iteration)
        states = recording.whole.states
        worst = states[np.nan_to_num(recording.path.energy[states], nan=np.inf).argmax()]
        ends = run.target.reported(recording.path.position[[0, worst]])
        np.testing.assert_allclose(path[[0, -1], 1], ends[:, run.index("theta[1]")])


@pytest.mark.parametrize(
    ("picture", "expected"),
    [
        (FUNNEL, "tau (log scale)"),
        (Trace(Axis("mu", "symlog"), 1, True), "warm-up"),
        (Replay(0, 310, Trace(Axis("tau"))), "leapfrog step"),
        (Slopes("mu", (1.0, 2.0), (-1.0, -2.0)), "slope in mu"),
        (None, "chain 4"),
    ],
)
def test_every_kind_of_evidence_is_saved_with_its_words(qapp, tmp_path, picture, expected):
    diagnosis = Diagnosis((replace(FINDING, picture=picture),), "")
    save_evidence(schools_run(), diagnosis, tmp_path / "a.svg")
    assert expected in words_in(tmp_path / "a.svg")
    assert "<b>title" in words_in(tmp_path / "a.svg")


def test_with_no_finding_the_figure_says_so(qapp, tmp_path):
    for name in ("a.svg", "a.png"):
        save_evidence(schools_run(), Diagnosis((), "All is well."), tmp_path / name)
    assert "All is well." in words_in(tmp_path / "a.svg")
    assert QImage(str(tmp_path / "a.png")).width() > 1000
