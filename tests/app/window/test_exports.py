import base64
import csv
import io
import re
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageChops
from PySide6.QtWidgets import QApplication

from app.export.slide import NOT_FIGURES
from app.scenes.layouts import PANELS
from tests.support.figures import order_figure


def export(user, action, path):
    user.give_file(path, user.window.action(action).trigger)
    user.until(lambda: user.window.tasks.newest is None and user.workspace.notice)


def export_figure(user, subject, path):
    order_figure(user, subject, path)
    user.until(lambda: user.window.tasks.newest is None and user.workspace.notice)


def test_the_draws_on_screen_are_those_exported(user, tmp_path):
    user.start(30, chains=2)
    export(user, "export draws", tmp_path / "draws")
    table = np.genfromtxt(tmp_path / "draws.csv", delimiter=",", names=True)
    np.testing.assert_array_equal(table["k_py"], user.player.run.values(1, 1000, 1030).ravel())
    export(user, "export stan", tmp_path / "fit")
    assert sorted(path.name for path in tmp_path.glob("fit*.csv")) == ["fit_1.csv", "fit_2.csv"]


def test_the_table_is_copied_for_a_spreadsheet(user):
    user.start(30, sampler="hmc")
    user.press("Ctrl+Shift+C")
    rows = list(csv.DictReader(QApplication.clipboard().text().splitlines(), dialect="excel-tab"))
    assert [(row["sampler"], row["parameter"]) for row in rows] == [
        ("hmc", "k_px"),
        ("hmc", "k_py"),
    ]


def test_nothing_to_export_and_nowhere_to_put_it_are_both_explained(user, tmp_path):
    user.press("Ctrl+Shift+E")
    assert "no kept draws yet" in user.notice
    user.start(30)
    export(user, "export metrics", tmp_path / "gone" / "table.csv")
    assert "there is no folder" in user.notice


def test_every_panel_exports_at_the_chosen_size_with_its_title(user, tmp_path):
    user.start(60)
    applicable = [name for name in PANELS if user.window.docks[name].toggleViewAction().isVisible()]
    for number, name in enumerate(each for each in applicable if each not in NOT_FIGURES):
        path = tmp_path / f"{name}.{'svg' if number % 2 else 'png'}"
        export_figure(user, name, path)
        if number % 2:
            root = ElementTree.parse(path).getroot()
            assert root.get("viewBox") == "0 0 640 360"
            assert len("".join(root.itertext()).split()) > 6, name
        else:
            picture = Image.open(path)
            assert picture.size == (640, 360)
            assert len(picture.getcolors(10**6)) > 10, name


def test_a_figure_has_no_controls_and_its_panel_gets_them_back(user, tmp_path):
    user.start(60)
    panel = user.panel("trace")
    width = panel.width()
    export_figure(user, "trace", tmp_path / "trace.svg")
    words = "".join(ElementTree.parse(tmp_path / "trace.svg").getroot().itertext())
    assert "kpx" in "".join(words.split())  # with its subscript
    assert not re.search("warm-up|Click", words)
    user.wait()
    assert (panel.width(), panel.warmup.isVisible()) == (width, True)


def test_a_film_has_a_frame_an_event_and_leaves_the_cursor_alone(user, tmp_path):
    user.start(8, sampler="hmc", steps=3, step_size=0.5)
    cursor, events = user.player.cursor, len(user.player.frame.recording.events)
    export_figure(user, "transition", tmp_path / "path.pdf")
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "path.pdf").read_bytes())) == events
    export_figure(user, "transition", tmp_path / "path.gif")
    film = Image.open(tmp_path / "path.gif")
    assert film.n_frames == events
    film.seek(events - 1)
    words = user.player.run.story.narrate(user.player.frame, False).text.split()
    assert film.info["duration"] > 60_000 * len(words) / 200
    export_figure(user, "run", tmp_path / "run.gif")
    film = Image.open(tmp_path / "run.gif")
    first = film.convert("RGB")
    film.seek(4)
    assert ImageChops.difference(first, film.convert("RGB")).getbbox()
    assert (film.n_frames, user.player.cursor) == (5, cursor)


def close_during_a_film(user, path, answer):
    user.start(8, sampler="hmc", steps=3)
    order_figure(user, "transition", path.with_suffix(".gif"))
    user.window.action("quit").trigger()
    question = QApplication.activeModalWidget()
    assert user.window.isVisible()
    assert "path.gif has not finished" in question.text()
    user.click(next(button for button in question.buttons() if button.text() == answer))
    user.until(lambda: user.window.tasks.newest is None)


def test_closing_in_the_middle_of_a_film_asks_and_can_let_it_finish(user, tmp_path):
    close_during_a_film(user, tmp_path / "path", "Keep it open")
    assert user.window.isVisible()
    assert Image.open(tmp_path / "path.gif").n_frames > 3


def test_closing_anyway_in_the_middle_of_a_film_leaves_no_file(user, tmp_path):
    close_during_a_film(user, tmp_path / "path", "Close anyway")
    assert not user.window.isVisible()
    assert not list(tmp_path.glob("*.gif"))


def test_a_report_is_of_the_draws_on_screen_and_light_whatever_the_theme(user, tmp_path):
    user.window.action("export report").trigger()
    assert "no kept draws yet" in user.notice
    user.start(30, chains=2)
    user.window.appearance.use_theme("dark")
    export(user, "export report", tmp_path / "sent")
    user.window.appearance.use_theme("light")
    text = (tmp_path / "sent.html").read_text("utf-8")
    assert "2 × 30 draws" in text
    picture = Image.open(io.BytesIO(base64.b64decode(re.search('base64,([^"]+)', text)[1])))
    assert picture.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
