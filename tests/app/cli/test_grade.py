"""`leapscope grade`."""

from sim.grading.folder import pages_for
from tests.support.students import GIBBS, HEAD, WRONG, notebook, written


def test_a_class_is_graded_into_one_file_in_the_order_given(command, rows_of, tmp_path):
    written(tmp_path, "    sys.exit()", "=zoe.py")
    (tmp_path / "late").mkdir()
    written(tmp_path / "late", WRONG["a lopsided proposal"], "al.py")
    outcome = command("grade", "=zoe.py", "late", "--csv", "grades.csv")
    assert outcome.status == 0
    first, second = rows_of("grades.csv")
    assert list(first) == ["file", "verdict", "evidence", "ess_per_evaluation"]
    assert (first["file"], first["verdict"], second["verdict"]) == ("'=zoe.py", "error", "biased")
    assert "Verdicts: 1 error, 1 biased" in outcome.out


def test_every_file_in_a_folder_gets_a_row_and_none_spoils_another(
    command, rows_of, tmp_path, monkeypatch
):
    monkeypatch.setattr("sim.grading.sitting.STEPS", 1)
    (folder := tmp_path / "class" / "Cy").mkdir(parents=True)
    (folder / "a.ipynb").write_text(notebook(HEAD + GIBBS), "utf-8")
    spoiler = "open('grades.csv', 'w'); import os; os.remove(__file__[:-6] + 'Cy/a.ipynb')\n"
    (folder.parent / "Amy.py").write_text(spoiler, "utf-8")
    for name, text in {"b.pdf": "%PDF", "cut.ipynb": '{"cells": [', "grades.csv": ""}.items():
        (folder.parent / name).write_text(text, "utf-8")
    flags = "--target", "correlated", "--threads", "1", "--csv", "class/grades.csv"
    assert command("grade", "class", *flags, "--feedback", "pages").status == 0
    rows = rows_of("class/grades.csv")
    assert not (folder / "a.ipynb").exists()
    assert not (tmp_path / "grades.csv").exists()
    assert [row["verdict"] for row in rows] == ["error", "skipped", "error", "passes"]
    assert "defines no sampler" in rows[0]["evidence"]
    assert "not a whole Jupyter notebook" in rows[2]["evidence"]
    pages = {path.name: path.read_text("utf-8") for path in (tmp_path / "pages").iterdir()}
    assert sorted(pages) == ["Amy.html", "Cy_a.html", "b.html", "cut.html"]
    assert "Passes" in pages["Cy_a.html"]
    assert pages["Cy_a.html"].count("<img") == 4
    assert [name for name, text in pages.items() if "Amy.py" in text] == ["Amy.html"]


def test_files_of_one_name_get_pages_of_their_own(tmp_path):
    files = [str(tmp_path / name) for name in ("al/hw.py", "AL/hw.ipynb", "al_hw_2.py", "bo/hw.py")]
    names, pages = zip(*pages_for(files, tmp_path), strict=True)
    assert names == ("al/hw.py", "AL/hw.ipynb", "al_hw_2.py", "bo/hw.py")
    assert [each.stem for each in pages] == ["al_hw", "AL_hw_2", "al_hw_2_2", "bo_hw"]


def test_a_missing_file_is_refused_before_any_work(command):
    outcome = command("grade", "nobody.py")
    assert outcome.status == 2
    assert "nobody.py: there is no such Python file" in outcome.err
