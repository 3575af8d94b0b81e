"""Moves the cursor through a run: playing at a pace, stepping either way, and jumping."""

import bisect
import math
from collections import deque
from typing import TYPE_CHECKING, NamedTuple

from app.state.cursor import Cursor, Transition
from app.state.jobs import Jobs
from samplers.errors import LeapscopeError
from samplers.recording import Frame, WhatIf
from samplers.story import Place, Size

if TYPE_CHECKING:
    from sim.run import Run


class Pace(NamedTuple):
    rate: float  # a second
    size: Size

    def __str__(self) -> str:
        unit = self.size.value if self.rate == 1 else f"{self.size.value}s"
        return "flat out" if math.isinf(self.rate) else f"{self.rate:,} {unit}/s"


PACES = (
    *(Pace(rate, Size.EVENT) for rate in (1, 2, 4, 10, 25)),
    *(Pace(rate, Size.DRAW) for rate in (3, 10, 30, 100, 1000, 10_000, 100_000, math.inf)),
)
WATCHABLE, FLAT_OUT = PACES[4], PACES[-1]

_FOLLOWED = PACES[:4]  # slow enough for the view to move to each transition
_AHEAD = 256  # the sampler keeps this far ahead, so that its batches are long enough to time
_REPLAY_WAIT = 0.012  # seconds; a slower replay arrives at a later frame
_BLUR_RATE, _BLUR_SECONDS = 30, 0.4  # above this rate, a transition is shown only so often


class Player:
    """Iterations below `reached` have been seen, and are what the diagnostics measure. The cursor
    may be behind that, in a replay. The sampler, at `available`, may be far ahead."""

    def __init__(self, run: "Run", jobs: Jobs) -> None:
        self.run, self._jobs = run, jobs
        self.available = 0
        # A run opens after its warm-up, unless the user chose a start and wants to see it leave.
        self.reached = run.warmup if run.spec.start is None else 0
        self.cursor = Cursor(0, self.reached, 0)
        self.playing, self.pace, self.split = False, WATCHABLE, False
        self.stop_at = run.limit  # playing pauses on reaching this iteration
        self.stepping = False  # whether the last move was inside a transition
        self.is_hurried = False  # whether it was made by playing too fast to be followed
        self.what_if: WhatIf | None = None
        self.transition: Transition | None = None  # the newest replay, which may lag the cursor
        self._steps: deque[tuple[Size, int]] = deque(maxlen=256)  # that wait for a replay
        self._owed = self._since_replay = 0.0
        self._before_what_if = self.cursor

    @property
    def shown(self) -> int:
        return min(self.reached, self.available)

    @property
    def replaying(self) -> bool:
        return self.cursor.iteration + 1 < self.reached

    @property
    def is_explaining(self) -> bool:
        """Whether the transition in hand, and not the draws, is what the user is looking at."""
        return self.stepping and not self.is_hurried

    @property
    def blurred(self) -> bool:
        """Whether draws go by too fast to follow."""
        return self.playing and self.pace.size is Size.DRAW and self.pace.rate > _BLUR_RATE

    @property
    def wanted(self) -> int:
        """The iteration up to which the sampler should work."""
        need = max(self.reached, self.cursor.iteration + 1)
        if self.playing and self.pace.size is Size.DRAW:
            need = max(need, int(min(need + self.pace.rate / 4, self.stop_at)))
        return min((need // _AHEAD + 2) * _AHEAD, self.run.limit)

    @property
    def frame(self) -> Frame | None:
        transition, cursor = self.transition, self.cursor
        if transition is None:
            return None
        if cursor.event is None or cursor.event >= transition.last or not self.is_ready:
            return transition.recording.whole
        stops = transition.stops(Size.EVENT, True)
        return Frame(transition.recording, *stops[bisect.bisect_left(stops, cursor[2:])])

    @property
    def is_ready(self) -> bool:
        """Whether `transition` is the one at the cursor."""
        held = self.transition
        wanted = (*self.cursor[:2], self.what_if)
        return held is not None and (held.chain, held.iteration, held.what_if) == wanted

    def play(self, playing: bool = True) -> None:
        self.playing, self._owed = playing, 0.0
        self._steps.clear()
        if playing:
            self.set_what_if(None)
        if not playing or self.cursor.done >= self.stop_at:
            self.stop_at = self.run.limit

    def tick(self, seconds: float) -> None:
        self._since_replay += seconds
        if self.playing:
            self._play_for(min(seconds, 0.25))
        self._catch_up()

    def step(self, size: Size, direction: int) -> None:
        """Pause, and move one stop forward (+1) or back (−1)."""
        if self.playing:
            self.play(False)
        self._steps.append((size, direction))
        self._catch_up()

    def go(self, cursor: Cursor) -> None:
        """Pause, and put the cursor there. The run's draws are left alone."""
        self.play(False)
        self.what_if, self.stepping = None, cursor.event is not None
        self._move(cursor)
        self._catch_up()

    def open(self, chain: int, iteration: int) -> None:
        """Replay a past transition: show it whole, ready to be stepped through."""
        self.go(Cursor(chain, iteration))
        self.stepping = True

    def go_to_newest(self) -> None:
        self.go(Cursor(self.cursor.chain, max(self.reached - 1, 0)))

    def skip_warmup(self) -> None:
        if self.cursor.iteration < self.run.warmup:
            playing = self.playing
            self.go(Cursor(self.cursor.chain, self.run.warmup, 0))
            self.play(playing)

    def scrub(self, stop: Place) -> None:
        """Pause at that stop of the transition in hand."""
        self.play(False)
        self.stepping = True
        self._move_to_stop(stop)

    def go_to_divergence(self, direction: int, since: int = 0) -> bool:
        """Open the next (+1) or previous (−1) divergence among those seen `since` that iteration,
        round the ends, if there is one."""
        here, shown = (self.cursor.iteration, self.cursor.chain), self.shown
        found = []
        for chain in range(self.run.chains):
            diverged = self.run.divergences(chain)
            first, near, end = (bisect.bisect_left(diverged, at) for at in (since, here[0], shown))
            picks = {first, near - 1, near, near + 1, end - 1}
            found += [(diverged[pick], chain) for pick in picks if first <= pick < end]
        beyond = [place for place in found if (place > here if direction > 0 else place < here)]
        if found:
            iteration, chain = (min if direction > 0 else max)(beyond or found)
            self.open(chain, iteration)
        return bool(found)

    def set_what_if(self, what_if: WhatIf | None) -> None:
        """Show a preview in place of the transition at the cursor, or go back to the real one."""
        if what_if is not None:
            self.play(False)
            if self.what_if is None:
                self._before_what_if = self.cursor
            self.cursor, self.stepping = Cursor(*self.cursor[:2]), True
        elif self.what_if is not None:
            self.cursor = self._before_what_if
        self.what_if = what_if
        self._replay()

    def _play_for(self, seconds: float) -> None:
        done, room = self.cursor.done, min(self.available, self.stop_at)
        if done >= self.stop_at:
            self.play(False)
            return
        self._owed = min(self._owed + seconds * self.pace.rate, room)
        moves, self._owed = int(self._owed), self._owed % 1
        if self.pace.size is Size.EVENT:
            if not self._steps:
                self._steps.extend([(Size.EVENT, 1)] * moves)
        elif moves and done < room:
            self.stepping = False
            self._move(Cursor(self.cursor.chain, min(done + moves, room) - 1))

    def _catch_up(self) -> None:
        self._replay()
        while self._steps and (self.is_ready or self._steps[0][0] is Size.DRAW):
            self._take(*self._steps.popleft())
            if self.playing and self.cursor.done >= self.stop_at:
                self.play(False)
            self._replay()

    def _take(self, size: Size, direction: int) -> None:
        self.stepping = size is not Size.DRAW
        if size is Size.DRAW:
            self.set_what_if(None)
        elif self.transition and (frame := self.frame):
            stops, here = self.transition.stops(size, self.split), frame[1:]
            forward = direction > 0
            to = (
                bisect.bisect_right(stops, here) if forward else bisect.bisect_left(stops, here) - 1
            )
            if 0 <= to < len(stops):
                self._move_to_stop(stops[to])
                return
        if self.what_if is not None:  # a preview leads nowhere
            return
        chain, iteration = self.cursor[:2]
        if direction < 0:
            self._move(Cursor(chain, iteration - 1) if iteration else Cursor(chain, 0, 0))
        elif size is Size.DRAW and self.cursor.event is not None:
            self._move(Cursor(chain, iteration))
        elif iteration + 1 < self.run.limit:
            self._move(Cursor(chain, iteration + 1, None if size is Size.DRAW else 0))

    def _move_to_stop(self, stop: Place) -> None:
        if self.transition is not None and self.is_ready:
            event = None if stop[0] == self.transition.last else stop[0]
            self._move(Cursor(*self.cursor[:2], event, stop[1]))

    def _move(self, cursor: Cursor) -> None:
        self.cursor, self.is_hurried = cursor, self.playing and self.pace not in _FOLLOWED
        if self.what_if is None:
            self.reached = max(self.reached, cursor.done)

    def _replay(self) -> None:
        """Have the cursor's transition rerun with the recorder on, off this thread."""
        chain, iteration = self.cursor[:2]
        if self.is_ready or iteration >= self.available or self._jobs.busy("replay"):
            return
        if self.blurred and self._since_replay < _BLUR_SECONDS:
            return
        run, what_if, self._since_replay = self.run, self.what_if, 0.0

        def work(_: object) -> Transition:
            recording = run.replay(chain, iteration, what_if)
            return Transition(chain, iteration, recording, run.story, what_if)

        def done(transition: Transition) -> None:
            self.transition = transition

        def outside_support(_: LeapscopeError) -> None:
            if self.what_if == what_if:
                self.what_if = self.transition.what_if if self.transition else None

        self._jobs.submit("replay", work, done, outside_support)
        if not self.blurred:
            self._jobs.wait("replay", _REPLAY_WAIT)
