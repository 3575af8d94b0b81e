import json
import re
from importlib.resources import files

import pytest

from app.cli.main import main
from app.export.pages import halts, lesson
from app.export.pages.writer import write_page
from app.scenes.files import built_in, read_lesson
from app.scenes.format import Scene
from app.scenes.restore import rerun
from samplers.markup import plain
from samplers.story import Size
from sim.progress import Progress
from tests.support.browser import DESK, PHONE

LESSON = r"""
version = 2
title = "Bold <script>document.title='ran'</script>"

[[pages]]
title = "A long stride"
text = 'MH with $\sigma = 5$, and $e^{-x_1^2}$. </style><img src=x>'
question = "How many are accepted?"
choices = ["Most", "<b>Few</b>"]
answer = 2
explanation = "They land in the tails."
scene.run = { target = "normal", sampler = "mh", step_size = 5, warmup = 0, chains = 1 }
scene.layout.docks = ["density", ["tree", "step"]]
play = [{ draws = 1, pace = "by event" }, { draws = 500 }]
checks = [
  { label = "Accepted", quantity = "acceptance", most = 0.2 },
  { label = "Mean", quantity = "mean", least = 50 },
]

[[pages]]
title = "The end"
text = "That is all."
scene.run = { target = "normal", sampler = "mh", warmup = 0, chains = 1 }
scene.layout.docks = ["density"]
"""
SCENE = {
    "run": {"target": "normal", "sampler": "hmc", "steps": 3, "warmup": 0, "chains": 1},
    "position": {"iteration": 20, "event": 2},
}


@pytest.fixture(scope="module")
def site(tmp_path_factory, qapp):
    """A lecturer's folder of two lessons, as a course."""
    folder = tmp_path_factory.mktemp("course")
    (folder / "2 #bold.toml").write_text(LESSON, "utf-8")
    last = 'title = "Last"\n[[pages]]' + LESSON.rpartition("[[pages]]")[2]
    (folder / "10.toml").write_text(last, "utf-8")
    with pytest.raises(SystemExit, match="0"):
        main(["render", str(folder), "--out", str(folder / "site" / "index.html")])
    return folder / "site"


def state(reader):
    (picture, *_), (words,) = reader.seen("img"), reader.seen(".shot")
    return picture.get_attribute("src"), words.text


def test_the_keys_step_both_ways_answer_the_quiz_and_turn_the_page(site, reader):
    reader.open(site / "2 #bold.html")
    first = state(reader)
    assert "They land" not in reader.text
    reader.seen(".choices > button")[0].click()
    reader.press("2", "ARROW_RIGHT")
    second = state(reader)
    assert all(before != after for before, after in zip(first, second, strict=True))
    assert len(reader.seen(".pseudocode .now")) >= 1
    assert all(map(reader.is_on_screen, reader.seen("img, .shot, button")))
    assert not reader.faults()
    reader.press("ARROW_LEFT")
    assert state(reader) == first
    reader.seen("img")[0].click()
    assert state(reader) == second
    reader.press("END")
    assert "✓ Yes: <b>Few</b>" in reader.text
    assert "They land" in reader.text
    assert re.search(r"Accepted\s+\d+\.\d+%\s+Mean \(⚠ the text expects at least 50\)", reader.text)
    assert "draw 500" in state(reader)[1]
    reader.press("ARROW_RIGHT")
    assert "That is all." in reader.text
    reader.press("ARROW_LEFT", "1")  # too late to change one's mind
    assert "✓ Yes" in reader.text


def test_a_finger_does_the_same_on_a_phone(site, reader):
    reader.open(site / "2 #bold.html", PHONE)
    first = state(reader)
    reader.tap(reader.seen(".choices > button")[0])
    reader.tap(reader.seen("img")[0])
    assert state(reader) != first
    assert all(map(reader.is_on_screen, [reader.seen("img")[0], *reader.seen(".shot, #on")]))
    reader.tap(reader.seen("img")[0], across=0.1)
    assert state(reader) == first
    reader.tap(reader.seen("#on")[0])
    assert state(reader) != first
    reader.tap(reader.seen(".finish")[0])
    (verdict,) = reader.seen(".verdict")
    assert verdict.text == "✗ Not so. The answer: <b>Few</b>"
    assert reader.is_on_screen(verdict)
    assert not reader.faults()


def test_an_authors_words_stay_text_and_formulas_are_typeset(site, reader):
    reader.open(site / "2 #bold.html")
    assert reader.browser.title == "Bold <script>document.title='ran'</script>"
    assert "</style><img src=x>" in reader.text
    assert reader.seen(".shot math")
    assert reader.ask("document.fonts.ready.then(it => [...it][0].status)") == "loaded"
    base, power = (each.rect for each in reader.seen(".set-up msup > *")[:2])
    assert power["y"] < base["y"]


def test_in_print_every_page_is_there_with_its_result(site, reader):
    reader.open(site / "2 #bold.html", (680, 1000))
    reader.medium("print")
    assert all(it in reader.text for it in ("A long stride", "They land", "That is all."))
    assert len(reader.seen("img")) == 3
    assert not reader.seen(".controls")
    assert not reader.faults()


def test_the_index_leads_through_the_course_in_order(site, reader):
    reader.open(site / "index.html", PHONE)
    assert not reader.faults()
    for link, title in (("Bold", "Bold"), ("Next lesson", "Last"), ("Contents", "course")):
        reader.browser.find_element("partial link text", link).click()
        assert reader.browser.title.startswith(title)


def test_a_scene_opens_at_its_own_step_and_has_every_step_of_its_transition(
    command, tmp_path, reader, qapp
):
    (tmp_path / "s.leapscope").write_text(json.dumps(SCENE), "utf-8")
    assert command("render", "s.leapscope", "--out", "s.html").status == 0
    run = rerun(Scene.of(**SCENE)).run
    recording = run.replay(0, 20)
    reader.open(tmp_path / "s.html", DESK)
    assert f"3 of {len(run.story.stops(recording, Size.EVENT, False))}" in reader.text
    assert all(map(reader.is_on_screen, reader.seen("img, .shot, button")))
    reader.press("END")
    told = plain(run.story.narrate(recording.whole, False).words)
    assert set(re.findall(r"\d\.\d+", told)) <= set(re.findall(r"\d\.\d+", state(reader)[1]))
    assert not reader.faults()


def test_a_heavy_page_is_drawn_again_with_fewer_steps():
    text = lesson._light_enough(lambda halts: "x" * 200_000 * halts, 4)
    assert 0.8 < len(text) / lesson.MOST_BYTES <= 1


@pytest.mark.parametrize("most", [4, 9, 60])
def test_a_long_page_keeps_its_start_and_its_end_and_only_goes_forward(most):
    page = read_lesson(built_in("lessons")[9]).pages[2]
    run, stop = rerun(page.scene).run, page.stops[-1]
    run.advance(stop)
    found = [halt.cursor for halt in halts.of_page(page, run, most, False)]
    assert (found[0], found[-1].done) == (page.scene.cursor, stop)
    assert len(set(found)) == len(found) <= most
    assert [each.done for each in found] == sorted(each.done for each in found)


def test_what_cannot_be_a_page_is_refused_by_name_and_python_is_never_run(command, tmp_path, qapp):
    own = files("resources") / "lessons" / "04-balance.toml"
    model = "{ file = \"m.py\", text = \"open('ran', 'w')\" }"
    page = (
        f'[[pages]]\ntitle = "t"\ntext = "t"\nscene.run = {{ target = "model", model = {model} }}'
    )
    (tmp_path / "py.toml").write_text(f'title = "t"\n{page}', "utf-8")
    (tmp_path / "empty").mkdir()
    (tmp_path / "04-balance.html").write_text("<html>My own notes", "utf-8")
    for arguments, why in (
        ((own, "--out", "l.png"), "rendered as pages"),
        ((own, "--out", "l.html", "--dark"), "--dark does not apply"),
        (("py.toml", "--out", "l.html"), "page 1: the scene would run the Python file"),
        (("empty", "--out", "l.html"), "no lesson"),
        (("course", "--out", "index.html"), "04-balance.html: it exists, and is not a page"),
    ):
        outcome = command("render", *arguments)
        assert outcome.status == 2
        assert why in outcome.err
    assert len(list(tmp_path.iterdir())) == 3


def test_a_page_that_tries_a_cure_holds_it_back_until_its_result(tmp_path, reader, qapp):
    (whole,) = (read_lesson(each) for each in built_in("lessons") if "schools" in each.name)
    page = next(each for each in whole.pages if each.tries_cure)
    text = lesson.lesson_page(whole.model_copy(update={"pages": (page,)}), "", Progress())
    write_page(tmp_path / "cure.html", text)
    reader.open(tmp_path / "cure.html")
    assert "theta ~ normal(mu, tau)" in reader.seen(".model")[0].text
    assert "theta_raw" not in reader.text
    reader.press("END")
    assert any("theta_raw" in each.text for each in reader.seen("ins"))
    assert len(reader.seen(".cure img")) == 2
    assert not reader.faults()
