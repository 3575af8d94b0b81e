"""`leapscope grade`."""

from tests.support.students import WRONG, written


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


def test_a_missing_file_is_refused_before_any_work(command):
    outcome = command("grade", "nobody.py")
    assert outcome.status == 2
    assert "nobody.py: there is no such Python file" in outcome.err
