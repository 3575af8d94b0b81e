import numpy as np
import pytest

from app.panels.narration import NarrationView
from app.panels.typeset.headline import Headline
from app.panels.typeset.outlines import outline
from app.state.density.projection import Projection
from app.theme import PROJECTOR_SCALE, theme
from samplers.markup import pieces
from samplers.registry import SAMPLERS
from tests.support.marks import on_density
from tests.support.runs import frames, sampled


@pytest.fixture
def projector(qapp):
    theme.apply(False, PROJECTOR_SCALE)
    yield
    theme.apply(False)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_at_a_projector_every_step_is_typeset_whole_in_one_large_size(projector, sampler):
    run, view = sampled(1, target="banana", sampler=sampler, chains=1), NarrationView()
    story = run.story
    view.show()
    for size in ((540, 340), (1240, 190)):
        view.resize(*size)
        sizes = set()
        for frame in {each.kind: each for each in frames(run)}.values():
            place = ", ".join(["Chain 1, draw 1", *story.givens(frame.recording)])
            view.tell(story, story.narrate(frame, False), place)
            sizes.add((view.narration.font().pixelSize(), view.code.pixels))
            parts = (view.place, view.narration, view.code)
            assert all(part.isVisible() and not part.is_clipped for part in parts)
            assert not view.code.geometry().intersects(view.narration.geometry())
            assert view.narration.width() >= 400
            for text in (place, view.narration.marked, *(line for _, line in story.pseudocode)):
                assert all(outline(piece.text) for piece in pieces(text) if piece.is_formula)
        assert len(sizes) == 1
        assert min(*sizes) >= 18
    view.close()


def test_a_narrow_headline_gives_up_whole_clauses(qapp):
    headline, seen = Headline(), set()
    for width in range(10, 400, 10):
        headline.resize(width, 20)
        headline.show_text("Rejected: at (1, 2), u = 0.512")
        seen.add(headline.text())
    assert seen == {"", "Rejected", "Rejected: at (1, 2)", "Rejected: at (1, 2), u = 0.512"}


@pytest.mark.parametrize("sampler", ["mh", "mala", "gibbs"])
def test_zoom_to_path_holds_the_ellipses_and_intervals(sampler):
    run = sampled(8, target="normal", sampler=sampler, chains=1)
    projection = Projection(run.target, (0, 1), True)
    for frame in frames(run):
        low, high = np.transpose(projection.around(frame.recording, projection.limits, run.story))
        points = on_density(run, frame).points("line", "force")
        assert ((low < points) & (points < high)).all()
