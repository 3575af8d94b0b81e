"""Random actions on the real window, with models and fits: what they raise, and the memory held.

python -m benchmarks.soak [ACTIONS [SEED]]
"""

import sys
import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from PySide6.QtCore import QSettings

from app.export.picture import offscreen_application
from app.state.workspace import Workspace
from app.window.main import MainWindow
from tests.support.monkey import FUNNEL, Monkey
from tests.support.user import User, pause

_BETWEEN_READINGS = 1000
_ERRAND_WEIGHT = 0.15  # of about 100: each is run some 30 times in 20,000 actions
_PATIENCE = 30  # seconds; earlier actions may have left the window unable to do what is asked
_NO_JACOBIAN = "parameters { real<lower=0> s; }\nmodel { log(s) ~ normal(0, 1); }\n"
_GROUPS = """data { int N; int J; array[N] int<lower=1, upper=J> school; vector[N] y; }
parameters { vector[J] a; }
model { y ~ normal(a[school], 1); }
"""
_TABLE = "school;y\nEton;1,5\nBath;2\nEton;0,5\nÉcole <b>;3\nBath;1\n"


class PatientMonkey(Monkey):
    """Now and then it waits, since nobody who never waits would see a cure. Each errand leaves the
    window where it got to, for random actions to go on from."""

    def __init__(self, user: User, seed: int, folder: Path) -> None:
        super().__init__(user, seed, folder)
        self.workspace, self.given = user.workspace, self.groups[0][0].parent
        self.errands = (self.cure, self.report, self.table, self.straighten, self.turn_pages)
        self.habits |= dict.fromkeys(self.errands, _ERRAND_WEIGHT)
        self.finished: Counter[str] = Counter()

    def cure(self) -> None:
        cures, panel = self.workspace.cures, self.window.docks["cure"]
        if self._opens(self._file("sick.stan", self.random.choice([FUNNEL, _NO_JACOBIAN]))):
            self.workspace.play(False)
            self._soon(lambda: cures.inquiry and not cures.inquiry.is_under_way)
            cures.open()
            if cures.is_shown and self._soon(
                lambda: panel.is_seen and panel.panel.apply.isVisible()
            ):
                if self.random.random() < 0.5:
                    self.report()
                self.user.click(panel.panel.apply)
                self.finished["cure"] += self._soon(lambda: self.window.editor.is_edited, 1)

    def report(self) -> None:
        before = set(self.folder.glob("*.html"))
        self.window.action("export report").trigger()
        self._soon(lambda: not self.window.tasks.newest)
        self.finished["report"] += len(set(self.folder.glob("*.html")) - before)

    def table(self) -> None:
        if self._opens(self._file("groups.stan", _GROUPS), self._file("marks.csv", _TABLE)):
            self.window.show_panel("intervals")
            self.finished["table"] += "a[Bath]" in self.workspace.draws.labels

    def straighten(self) -> None:
        self.window.tutor.close()
        spec = type(self.workspace.spec).of(target="funnel", metric="auto", seed=self._seed())
        self.workspace.start(spec)
        if self._soon(lambda: self.workspace.spec == spec and not self.workspace.building):
            self.window.use_preset("teach")
            for name in ("skip warm-up", "forward draw", "forward event"):
                self.window.action(name).trigger()
                self._soon(lambda: self.user.player and self.user.player.is_ready)
            plot = self.window.docks["density"].panel.straight
            self.finished["straighten"] += self._soon(plot.isVisible, 1)

    def turn_pages(self) -> None:
        """To any page of any lesson."""
        tutor = self.window.tutor
        lessons = sorted(Path(__file__).parents[1].glob("resources/lessons/*.toml"))
        tutor.open(self.random.choice(lessons))
        if tutor.lesson:
            tutor.turn_to(self.random.randrange(len(tutor.lesson.pages)))
            self.finished["turn_pages"] += 1

    def _seed(self) -> int:
        return self.random.randrange(1000)

    def _file(self, name: str, text: str) -> Path:
        (path := self.given / f"{self._seed()}-{name}").write_text(text, "utf-8")
        return path

    def _opens(self, model: Path, *data: Path) -> bool:
        self.window.opening.open([model, *data])

        def is_open() -> bool:
            target = self.workspace.target
            return bool(target and target.source and target.source.file == str(model))

        return self._soon(is_open, 5)

    def _soon(self, holds: Callable[[], object], seconds: float = _PATIENCE) -> bool:
        deadline = time.monotonic() + seconds
        while not holds() and time.monotonic() < deadline:
            pause(20)
        return bool(holds())


def memory() -> str:
    own, theirs = psutil.Process(), 0
    for child in own.children(recursive=True):
        with suppress(psutil.Error):
            theirs += child.memory_info().rss
    return f"{own.memory_info().rss / 1e6:.0f} MB, and {theirs / 1e6:.0f} MB in children"


def main(actions: int = 20_000, seed: int = 0) -> None:
    raised: set[str] = set()

    def hear(_kind: object, error: BaseException, _trace: object) -> None:
        place = "".join(traceback.format_tb(error.__traceback__)[-1:])
        if place not in raised:
            traceback.print_exception(error)
        raised.add(place)

    sys.excepthook = hear
    threading.excepthook = lambda it: hear(None, it.exc_value, None)
    offscreen_application()
    with TemporaryDirectory() as name:
        (folder := Path(name, "files")).mkdir()
        settings = QSettings(str(Path(name, "window.ini")), QSettings.Format.IniFormat)
        window = MainWindow(Workspace(), settings)
        window.show()
        window.begin()
        monkey = PatientMonkey(User(window), seed, folder)
        for done in range(1, actions + 1):
            try:
                monkey.act()
            except Exception as error:
                hear(None, error, None)
            if done % _BETWEEN_READINGS == 0:
                print(f"{done:,} actions: {len(raised)} faults, {memory()}", flush=True)
        print("In sight:", ", ".join(f"{name} {n:,}" for name, n in monkey.seen.most_common()))
        names = (errand.__name__ for errand in monkey.errands)
        print("Finished:", ", ".join(f"{name} {monkey.finished[name]}" for name in names))
        window.close_now()
    sys.exit(f"{len(raised)} faults" if raised else None)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
