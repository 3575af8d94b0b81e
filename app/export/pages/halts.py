"""The places in a run at which a page's reader can stand. A page cannot play, so what the window
would play becomes a few steps."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from app.lessons.format import Page
from app.scenes.format import PACE_BY_NAME, Scene
from app.state.cursor import Cursor
from samplers.story import Size

if TYPE_CHECKING:
    from sim.run import Run

_FOLLOWED = 30  # draws a second, up to which an author means single transitions to be seen
_GLIMPSE = 12  # halts within a transition that the window would play whole
_SINGLE_DRAWS, _STRIDES = 3, 3  # of a stretch that plays draw by draw


class Halt(NamedTuple):
    cursor: Cursor
    is_stepping: bool
    has_skipped: bool = False  # steps, on the way to it


def of_scene(scene: Scene, run: "Run", most: int) -> tuple[list[Halt], int]:
    """Its transition, and which halt is the scene's own."""
    at = scene.cursor
    halts = _within(run, at.chain, at.iteration, Size.EVENT, scene.view.split_steps)
    later = (place for place, halt in enumerate(halts) if _order(halt.cursor) >= _order(at))
    own = halts[next(later)].cursor
    halts = _thinned(halts, most, own)
    return halts, [halt.cursor for halt in halts].index(own)


def of_page(page: Page, run: "Run", most: int, is_first: bool) -> list[Halt]:
    """The first is the page's scene. Every lesson opens with a transition to step through."""
    scene, split = page.scene, page.scene.view.split_steps
    chain, done = scene.cursor.chain, scene.cursor.done
    halts, is_opening = [Halt(scene.cursor, scene.cursor.event is not None)], True
    for stretch, stop in zip(page.play, page.stops_of(run.walkers), strict=True):
        pace = None if stretch.step else PACE_BY_NAME[stretch.pace]
        size = stretch.step or (pace.size if pace else Size.DRAW)
        is_followed = pace is None or pace.rate <= _FOLLOWED
        if size is not Size.DRAW:
            transitions = (_within(run, chain, at, size, split) for at in range(done, stop))
            halts += _whole(transitions, most * 2 // 3)
        else:
            if is_opening and pace and (is_followed or is_first):
                halts += _thinned(_within(run, chain, done, Size.EVENT, split), _GLIMPSE)
            singles = most if pace is None else _SINGLE_DRAWS * is_followed
            strides = np.geomspace(1, stop - done, _STRIDES + 2)[2:].round().astype(int).tolist()
            counts = sorted({*range(1, min(singles, stop - done) + 1), *strides})
            halts += [Halt(Cursor(chain, done + count - 1), False) for count in counts]
        halts.append(Halt(Cursor(chain, stop - 1), size is not Size.DRAW))
        done, is_opening = stop, False
    return _thinned(list(_onward(halts)), most)


def _order(cursor: Cursor) -> tuple[float, ...]:
    return cursor.iteration, np.inf if cursor.event is None else cursor.event, cursor.phase


def _within(run: "Run", chain: int, iteration: int, size: Size, split: bool) -> list[Halt]:
    recording = run.replay(chain, iteration)
    last = len(recording.events) - 1
    return [
        Halt(Cursor(chain, iteration, None if event == last else event, phase), True)
        for event, phase in run.story.stops(recording, size, split)
    ]


def _whole(transitions: Iterator[list[Halt]], most: int) -> list[Halt]:
    """As many as fit whole; and the first, even if it must be thinned."""
    halts = _thinned(next(transitions), most)
    for more in islice(transitions, most):
        if len(halts) + len(more) > most:
            break
        halts += more
    return halts


def _onward(halts: Sequence[Halt]) -> Iterator[Halt]:
    reached: tuple[float, ...] = ()
    for halt in halts:
        if _order(halt.cursor) > reached:
            reached = _order(halt.cursor)
            yield halt


def _thinned(halts: list[Halt], most: int, own: Cursor | None = None) -> list[Halt]:
    """A transition's set-up and its decision are at its ends, so the middle gives way."""
    count, ends = len(halts), min(3, most // 3)
    if count <= most:
        return halts
    middle = np.linspace(ends, count - ends - 1, most - 2 * ends).round().astype(int).tolist()
    kept = {*range(ends), *middle, *range(count - ends, count)}
    kept |= {at for at, halt in enumerate(halts) if halt.cursor == own}
    return [
        halts[at]._replace(has_skipped=True) if at and at - 1 not in kept else halts[at]
        for at in sorted(kept)
    ]
