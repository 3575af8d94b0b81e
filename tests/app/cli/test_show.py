from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from app.scenes.files import built_in

SAVED = Path(__file__).parents[2] / "fixtures" / "version-1.leapscope"


@pytest.mark.parametrize("scene", built_in("scenes"), ids=lambda path: path.stem)
def test_render_draws_each_of_the_posters_figures(qapp, command, tmp_path, scene):
    assert command("render", scene, "--out", "scene.png").status == 0
    picture = Image.open(tmp_path / "scene.png").convert("RGB")
    assert picture.size == (1366, 768)
    path_colour = (0xDD, 0x8A, 0x00)
    assert {colour: count for count, colour in picture.getcolors(10**6)}[path_colour] > 100


def test_render_draws_one_panel_as_vectors_with_its_words(qapp, command, tmp_path):
    command("render", SAVED, "--out", "tree.svg", "--panel", "tree", "--size", "600x400")
    words = "".join(ElementTree.parse(tmp_path / "tree.svg").getroot().itertext())
    assert "leapfrog steps from the start" in words


def test_render_films_a_transition_as_numbered_frames_under_a_title(qapp, command, tmp_path):
    (tmp_path / "s.leapscope").write_text('{"run": {"sampler": "mh"}}', "utf-8")
    command("render", "s.leapscope", "--out", "f.svg", "--film", "transition", "--title", "A <b>")
    frames = [ElementTree.parse(tmp_path / f"f-{number}.svg").getroot() for number in (0, 1)]
    first, second = (" ".join(each.itertext()) for each in frames)
    assert first != second
    assert "A <b>" in first


def test_render_warns_of_other_draws_and_still_draws(qapp, command, tmp_path):
    (tmp_path / "edited.leapscope").write_text(
        '{"run": {"sampler": "mh"}, "draws_hash": "00"}', "utf-8"
    )
    outcome = command("render", "edited.leapscope", "--out", "out.png", "--panel", "density")
    assert "These draws differ" in outcome.err
    assert Image.open(tmp_path / "out.png").size == (1366, 768)


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--out a.jpg", "must end in .png, .svg, .pdf or .html"),
        ("--out a.png --panel pie", "panel: unknown name 'pie'"),
        ("--out a.gif", "add --film transition"),
        ("--out a.png --size 9x9", "size: should be like 1366x768"),
    ],
)
def test_render_refuses_what_it_cannot_draw(command, flags, complaint):
    outcome = command("render", SAVED, *flags.split())
    assert outcome.status == 2
    assert complaint in outcome.err
