"""Every built-in lesson is run, and shows what its text asserts."""

import pytest

from app.lessons.checks import Played
from app.scenes.files import built_in, read_lesson
from app.scenes.restore import rerun
from samplers.errors import InputError
from sim.progress import Progress

LESSONS = built_in("lessons")


def failed_checks(page):
    run = rerun(page.scene).run
    run.advance(page.stops[-1])
    values = map(Played(run, page.stops[-1], Progress()).measure, page.checks)
    return {c.label: v for c, v in zip(page.checks, values, strict=True) if not c.holds(v)}


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_each_page_shows_what_its_text_asserts(path):
    for page in read_lesson(path).pages:
        assert page.checks, page.title
        assert not failed_checks(page), page.title


def test_the_trees_that_are_on_screen_are_those_that_the_nuts_lesson_describes():
    pages = read_lesson(next(p for p in LESSONS if "nuts" in p.stem)).pages
    for page, steps in zip(pages, (15, 63, 15), strict=True):
        run = rerun(page.scene).run
        run.advance(page.stops[-1])
        for shown in (run.replay(0, run.warmup), run.replay(0, page.stops[-1] - 1)):
            assert shown.draw.evaluations == steps
    low, high = (stepped := run.replay(0, run.warmup)).whole.extent
    assert low < stepped.chosen < high
    assert (stepped.chosen - low) // 8 != -low // 8  # in the half that does not hold the start


def test_a_page_with_another_pages_scene_fails_its_checks():
    timid, bold = read_lesson(next(p for p in LESSONS if "balance" in p.stem)).pages[-2:]
    assert len(failed_checks(timid.model_copy(update={"scene": bold.scene}))) == 2


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("answer = 3", "answer = 4", "page 1: answer should be from 1 to 3"),
        ('"acceptance"', '"exec"', "page 1, check 1, quantity: unknown name 'exec'"),
        ('"acceptance"', '"tree-depth"', "does not apply to rejection"),
        ("question =", "qestion =", "page 1, qestion: there is no such field"),
        ("answer = 3", "", "page 1: a quiz has .* give its answer"),
        ("draws = 4000", "draws = 2", "draws should rise"),
    ],
)
def test_a_lecturers_mistake_is_named(tmp_path, old, new, complaint):
    path = tmp_path / "mine.toml"
    path.write_text(LESSONS[0].read_text("utf-8").replace(old, new, 1), "utf-8")
    with pytest.raises(InputError, match=complaint):
        read_lesson(path)
