"""The File menu's exports: tables, draws, figures and films."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from app.export.dialog import Order, Subject, ask_for_figure
from app.export.slide import NOT_FIGURES
from app.panels.dialogs import Writes, ask_to_save
from app.scenes.layouts import PANELS
from app.state.tasks import Task
from app.window.docked import DockedWindow
from app.window.menus import add_action, list_only_when
from samplers.errors import InputError
from sim.draws import Draws
from sim.formats.draws_csv.writing import write_draws
from sim.formats.outputs import DRAWS, METRICS, PAGE
from sim.formats.stan_csv.writing import stan_outputs, stan_paths, write_stan
from sim.formats.tables.writing import tab_separated, write_rows
from sim.progress import Progress
from sim.targets.registry import TARGETS

_FILMS = {
    "transition": Subject("This transition, step by step", is_film=True),
    "run": Subject("The run so far, draw by draw", is_film=True),
}
_POLL_MS = 4
_PICTURE_POLLS = 250  # a playing run never holds still, so its picture is taken after so many


class Exports(QObject):
    def __init__(self, window: DockedWindow, menu: QMenu) -> None:
        super().__init__(window)
        self._window, self._workspace = window, window.workspace

        def add(name: str, text: str, do: Callable[[], None], *keys: str) -> None:
            add_action(menu, name, text, window.workspace.reporting_errors()(do), *keys)

        add("export report", "Export a re&port…", self._report)
        add("export metrics", "&Export the metrics as CSV…", self._metrics, "Ctrl+E")
        add("export draws", "Export the &draws as CSV…", self._draws, "Ctrl+Shift+E")
        add("export stan", "Export the draws for S&tan…", self._stan)
        add("copy table", "&Copy the metrics table", self._copy, "Ctrl+Shift+C")
        add("export figure", "Export a &figure…", self._figure, "Ctrl+P")
        tasks = window.tasks
        stop = add_action(menu, "cancel", "Cance&l the work in hand", tasks.cancel_newest, "Ctrl+.")
        list_only_when(menu, lambda: tasks.newest, stop)

    def _kept(self) -> tuple[Draws, int]:
        posterior, stop = self._workspace.posterior, self._workspace.shown
        if posterior is None or stop <= posterior.draws.warmup:
            raise InputError("There are no kept draws yet: play the run past its warm-up first.")
        return posterior.draws, stop

    def _write(
        self, path: Path, work: Callable[[Progress], None], paths: Sequence[Path] = ()
    ) -> None:
        written = f"{len(paths)} files, from {paths[0]}" if len(paths) > 1 else path
        self._window.tasks.start(
            f"export {path}",
            f"Writing {path.name}",
            work,
            lambda _: self._workspace.tell(f"Wrote {written}"),
            cancelled=lambda: self._workspace.tell(f"Cancelled writing {path.name}."),
        )

    def _ask(self, title: str, name: str, writes: Writes) -> Path | None:
        return ask_to_save(self._window, title, name, writes, self._workspace.inputs)

    def _report(self) -> None:
        """Of the draws as they now stand, which may be those of a warm-up that stopped."""
        from app.export.pages.findings import Findings
        from app.export.pages.report import write_afresh

        workspace = self._workspace
        posterior, stop, known = workspace.posterior, workspace.shown, workspace.diagnosis
        is_forecast = workspace.forecast is not None
        forecast = Findings.of_inquiry(workspace.cures.inquiry) if is_forecast else None
        if not (posterior and posterior.stopped):
            self._kept()
        if posterior and (path := self._ask("Export a report", "report.html", PAGE)):
            self._write(path, partial(write_afresh, path, posterior, stop, known, forecast))

    def _metrics(self) -> None:
        if path := self._ask("Export the metrics", "metrics.csv", METRICS):
            rows = self._workspace.all_rows()
            self._write(path, lambda progress: write_rows(path, rows(progress)))

    def _copy(self) -> None:
        def copied(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._workspace.tell("Copied the metrics table.")

        rows = self._workspace.all_rows()
        self._workspace.jobs.submit("copy", lambda job: tab_separated(rows(job)), copied)

    def _draws(self) -> None:
        run, stop = self._kept()
        if path := self._ask("Export the draws", "draws.csv", DRAWS):
            self._write(path, partial(write_draws, path, run, stop))

    def _stan(self) -> None:
        run, stop = self._kept()
        writes = partial(stan_outputs, chains=run.chains, statistics=run.statistics)
        if path := self._ask("Export a file per chain for Stan", "fit.csv", writes):
            self._write(path, partial(write_stan, path, run, stop), stan_paths(path, run.chains))

    def _figure(self) -> None:
        """The panels in sight are offered first."""
        workspace, docks = self._workspace, self._window.docks
        names = [name for name in PANELS if docks[name].toggleViewAction().isVisible()]
        names.sort(key=lambda name: not docks[name].is_seen)
        subjects = {name: Subject(PANELS[name]) for name in names if name not in NOT_FIGURES}
        if workspace.player:
            subjects |= _FILMS if workspace.sampling else {"transition": _FILMS["transition"]}
        subjects["window"] = Subject("The whole window")
        if order := ask_for_figure(self._window, subjects, self._title()):
            workspace.notice = None
            (self._film if order.subject in _FILMS else self._picture)(order)

    def _title(self) -> str:
        spec = self._workspace.spec
        if not self._workspace.can_sample:
            return ""
        return (
            f"{spec.tuning.title}: {spec.model.name if spec.model else TARGETS[spec.target].title}"
        )

    def _picture(self, order: Order) -> None:
        from app.export.picture import save_picture
        from app.export.slide_shape import SlideShape

        (name, slide, path), window, workspace = order, self._window, self._workspace
        if name in PANELS:  # one that was hidden has yet to work out what it shows
            window.show_panel(name)
        subject = window.docks[name].panel if name in PANELS else window
        shape = SlideShape(subject, slide) if name in PANELS else None
        polls = iter(range(_PICTURE_POLLS, 0, -1))

        def take() -> bool:
            changes = window.clock.refresh_all(), shape and shape.hold(), workspace.jobs.busy()
            if any(changes) and (not workspace.playing or next(polls, 0)):
                return False
            save_picture(subject, path, slide)
            workspace.tell(f"Wrote {path}")
            return True

        self._poll(path, take, shape.release if shape else lambda: None)

    def _film(self, order: Order) -> None:
        from app.export.film import SCRIPTS, Film

        if (player := self._workspace.player) is None:
            raise InputError("There is no run to export yet.")
        script, path = SCRIPTS[order.subject](player), order.path
        film = Film(self._workspace, script, path, order.slide, self._window)

        def shoot() -> bool:
            if not film.isVisible():  # it closes with the window
                return True
            is_finished, task.progress.share = film.advance(), film.share
            if is_finished:
                self._write(path, film.frame_files.write, film.frame_files.paths)
            return is_finished

        task = self._poll(path, shoot, film.dispose)

    def _poll(
        self, path: Path, step: Callable[[], bool], end: Callable[[], object] = lambda: None
    ) -> Task:
        """Widgets draw only on this thread, so that work is done in steps until one says True."""
        timer, live = QTimer(self, interval=_POLL_MS), [True]

        def stop() -> None:
            live.clear()
            timer.stop()
            timer.deleteLater()
            end()

        def poll() -> None:
            is_over = True
            try:
                with self._workspace.reporting_errors():
                    is_over = not self._window.isVisible() or step()
            finally:
                if is_over:
                    stop()

        task = Task(f"Drawing {path.name}", stop, lambda: bool(live), needs_window=True)
        self._window.tasks.add(f"draw {path}", task)
        timer.timeout.connect(poll)
        timer.start()
        return task
