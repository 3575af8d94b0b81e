import pytest
from PySide6.QtWidgets import QLabel, QTextBrowser, QWidget

from app.lessons.playback import Stage
from app.panels.drawing.plot import Plot
from app.scenes.files import built_in, read_lesson
from app.scenes.format import SceneLayout
from app.scenes.layouts import PRESETS
from app.state.cursor import Cursor
from app.studies.frame import Frame
from samplers.registry import SAMPLERS
from samplers.story import Size
from sim.studies.catalogue import STUDIES
from tests.support.fits import SCHOOLS, schools_run, stan_files
from tests.support.hall import HALLS, SHOTS, TIGHTEST, Hall
from tests.support.legibility import faults

pytestmark = pytest.mark.thorough
TINY = {"seeds": 2, "evaluations": 2000, "draws": 100}


@pytest.fixture
def hall(user):
    hall = Hall(user)
    yield hall
    hall.leave()


def test_every_layout_can_be_read(hall, tmp_path):
    user, window = hall.user, hall.user.window
    user.start(200, warmup=100)
    for _ in hall.each():
        for name in sorted(PRESETS.keys() - {"model"}):
            window.use_preset(name)
            hall.look(name)
    user.start(200, model=SCHOOLS, warmup=100)
    for _ in hall.each():
        window.use_preset("model")
        hall.look("model")
    for _ in hall.each(HALLS if SHOTS else [TIGHTEST]):
        user.start(200, target="eight-schools", warmup=100)
        user.press("N")
        window.use_preset("diagnose")
        hall.look_behind_tabs("a divergence")
        window.use_preset("teach")
        window.appearance.projector.toggle_controls()
        window.show_panel("settings")
        hall.look("with its controls")
        window.use_preset("diagnose")
        user.start(30, target="normal", chains=64, warmup=30)
        hall.look("64 chains")
        window.opening.open(stan_files(schools_run(), tmp_path))
        hall.look("a fit")
    assert not hall.found, "\n".join(hall.found)


def test_every_sampler_can_be_read_as_it_is_stepped_through(hall):
    user = hall.user
    for _ in hall.each(HALLS if SHOTS else [TIGHTEST]):
        user.window.use_preset("teach")
        for sampler in SAMPLERS:
            user.start(3, target="normal", sampler=sampler, chains=1)
            user.player.step(Size.EVENT, -1)
            hall.look(sampler)
    assert not hall.found, "\n".join(hall.found)


def test_every_page_of_every_lesson_can_be_read(hall):
    """Each page's words are read in every hall, and its scene is run in the tightest. Its result
    is shown with readings at the edge of what it expects."""
    user, window, tutor = hall.user, hall.user.window, hall.user.window.tutor
    lessons = {path.stem: read_lesson(path) for path in built_in("lessons")}
    for where in hall.each():
        is_staged = SHOTS or where == TIGHTEST
        for stem, tutor.lesson in lessons.items():
            for number, page in enumerate(tutor.lesson.pages):
                name, tutor.number, tutor.stage = (
                    f"{stem}, page {number + 1}",
                    number,
                    Stage.PREDICTING,
                )
                tutor.values = ()
                if is_staged:
                    tutor.turn_to(number)
                    user.until(lambda: not user.workspace.building)
                    user.player.go(Cursor(0, user.player.cursor.done + 20))
                elif page.scene.run.code:  # on all other pages, the words' column is alike
                    window.lay_out_lesson_again()
                elif number == 0 and stem.startswith("01"):
                    window.lay_out(SceneLayout.of(docks=["density"]), with_lesson=True)
                hall.look(name, None if is_staged else "lesson")
                tutor.stage = Stage.EXPLAINING
                tutor.values = tuple(check.least or check.most or 0 for check in page.checks)
                hall.look(f"{name}, result", "lesson")
    assert not hall.found, "\n".join(hall.found)


def test_every_study_can_be_read(hall):
    user, studies = hall.user, {}
    user.start(target="normal")
    for name in ("race", *STUDIES):
        user.window.action(f"study {name}").trigger()
        studies[name] = study = user.window.findChildren(Frame)[-1]
        for field, box in study.boxes.items():
            box.setValue(max(TINY.get(field, box.value()), box.minimum()))
        study.start()
        if name == "race":
            user.until(lambda study=study: study.race)
            study.finish_button.click()
        user.until(lambda study=study: study.rows and not study.cancel_button.isEnabled())
    for _, is_projected in hall.each():
        for name, study in studies.items():
            assert study.isFullScreen() == is_projected
            hall.look_at(name, study)
        assert len({plot.axes.frame.top() for plot in studies["compare"].findChildren(Plot)}) == 1
    assert not hall.found, "\n".join(hall.found)


def test_the_check_finds_each_kind_of_fault(qtbot):
    window = QWidget()
    qtbot.addWidget(window)
    window.resize(400, 300)
    QLabel("a header that ends in u = 0.25", window).setGeometry(0, 0, 60, 20)
    QLabel("many words " * 9, window, wordWrap=True).setGeometry(100, 0, 80, 18)
    wide = QTextBrowser(window, plainText="wide " * 30)
    wide.setLineWrapMode(wide.LineWrapMode.NoWrap)
    wide.setGeometry(200, 0, 200, 60)
    plot = Plot()
    plot.setParent(window)
    plot.setGeometry(0, 80, 400, 220)

    def paint(sketch):
        sketch.text((0.5, 0.5), "one label")
        sketch.text((0.52, 0.5), "another")
        sketch.text((1, 0.2), "at the edge")
        sketch.text((0.3, 0.8), "in the clear")

    plot.add_layer(cached=True).show_with(paint)
    plot.show_with(None, (0, 1), (0, 1))
    window.show()
    window.grab()
    found = "\n".join(faults(window, (300, 300)))
    for fault in (
        "off the screen",
        "clipped: 'a header",
        "clipped: 'many words",
        "clipped: 'at the edge'",
        "overprinted: 'one label' in QWidget and 'another'",
        "scrolls sideways",
    ):
        assert fault in found
    assert "in the clear" not in found
    assert any("too small" in it and "in the clear" in it for it in faults(window, (400, 300), 18))
