"""The model in hand: its text as edited, its file on disk, and the runs made of it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from time import perf_counter

from app.state.player import Pace, Player
from app.state.workspace import Workspace
from samplers.errors import InputError
from samplers.story import Size
from sim.formats.atomic import write_file
from sim.models.errors import MissingData, ModelError
from sim.models.source import Source, plain_lines, read_text
from sim.spec import RunSpec

FIRST_DRAWS = 1000  # of each chain; a model's run plays so far, and pauses
_PACE = Pace(1000, Size.DRAW)
_GLANCE_SECONDS = 0.06  # between looks at the files

_Stamps = dict[Path, tuple[int, int] | None]


@dataclass(frozen=True)
class Edits:
    file: Path
    text: str
    saved: str
    data: Path | None
    source: Source | None  # of a model that is no file of the user's


class Editor:
    """Edits that are pushed aside unsaved are first written to a file in `drafts`."""

    def __init__(self, workspace: Workspace, drafts: Path) -> None:
        self._workspace, self.drafts = workspace, drafts
        self.file: Path | None = None
        self.is_own = False  # the user's file, which is watched and saved to; not an example's
        self.is_in_use = False  # until a run of something else starts
        self.text = self.saved = ""
        self.source: Source | None = None  # as it was last sent to be run
        self.theirs: str | None = None  # saved from elsewhere, while there were edits here
        self.error: ModelError | None = None
        self.note = ""
        self.wants_data = False  # the panel should ask for it, once
        self.offered: str | None = None  # a text that the panel should put in, as one edit
        self._beside: Source | None = None  # a fit's model, which is shown and was not sampled
        self._data: Path | None = None
        self._running: Source | None = None
        self._serial, self._glanced, self._is_fresh = 0, 0.0, False
        self._stamps: _Stamps = {}
        self._changed: _Stamps | None = None

    @property
    def is_edited(self) -> bool:
        return self.text != self.saved

    @property
    def edits(self) -> Edits | None:
        if self.file is None or not self.is_edited:
            return None
        source = None if self.is_own else self.source
        return Edits(self.file, self.text, self.saved, self._data, source)

    @property
    def would_overwrite(self) -> bool:
        """Whether the file now holds something that was never seen here."""
        if self.file is None or not self.file.exists():
            return False
        with suppress(InputError):
            return plain_lines(read_text(self.file)) not in (self.saved, self.text)
        return True

    def restore(self, edits: Edits) -> None:
        self._replace(edits.file, edits.saved, is_own=edits.source is None)
        self.text, self.source, self._data = edits.text, edits.source, edits.data
        self._is_fresh = True
        self.run()

    def open(self, path: Path, data: Path | None = None, is_own: bool = True) -> None:
        text = plain_lines(read_text(path))
        self._replace(path.absolute(), text, is_own)
        self._data, self._is_fresh = data, True
        self.run()

    def text_of(self, model: Source) -> str:
        """As it now stands here, if this is where it is edited."""
        is_here = self.file == Path(model.file) and (self.is_in_use or self.is_edited)
        return self.text if is_here else model.text

    def offer(self, model: Source, text: str) -> None:
        """Put `text` in the place of the model's own, unless that has changed since it was read."""
        self._show_beside_fit(model)
        self._workspace.front = "model"
        if self.file != Path(model.file) or self.text != model.text:
            raise InputError(
                f"{model.name} has changed since the cure was tried, so it was not applied. "
                "Run the model, to try a cure afresh."
            )
        self.offered = text

    def _show_beside_fit(self, model: Source) -> None:
        if self._workspace.can_sample or model.held or (self._beside is model and self.is_in_use):
            return
        path = Path(model.file)
        is_own = path.is_file() and bool(model.data_file or not model.data)
        if not (self.file == path and self.is_edited):
            self._replace(path, plain_lines(read_text(path)) if is_own else model.text, is_own)
        self.source = self._beside = model
        self._data = Path(model.data_file) if is_own and model.data_file else None
        self.is_in_use = self._is_fresh = True
        self._stamps = self._look()

    def use_data(self, path: Path) -> None:
        self._data = path
        self.run()

    def run(self) -> None:
        """Sample the text as it stands. The file is left alone."""
        file, text, data, last = self.file, self.text, self._data, self.source
        if file is None:
            return
        rereads = self.is_own

        def read(_: object) -> Source:
            if last is None or rereads:
                return Source.read(file, data, text)
            return last.edited(text).with_data(data) if data else last.edited(text)

        self.is_in_use, self.error, self._workspace.notice = True, None, None
        self._stamps = self._look()
        self._workspace.jobs.submit("run", read, self._start)

    def save(self, path: Path | None = None) -> None:
        """Saved somewhere new, a model that had no file takes a copy of its data along."""
        path, source = path or self.file, self.source
        assert path is not None
        if not self.is_own and source and source.data and self._data is None:
            beside = path.with_suffix(".json")
            if not beside.exists():
                write_file(beside, source.data + "\n")
            elif source.with_data(beside).data != source.data:
                raise InputError(
                    f"cannot save as {path.name}: it would take its data from {beside.name}, which "
                    "holds other data. Choose another name"
                )
        write_file(path, self.text)
        self.file, self.is_own, self.saved, self.theirs = path.absolute(), True, self.text, None
        self._stamps = self._look()

    def settle_conflict(self, take_theirs: bool) -> None:
        if take_theirs and self.theirs is not None:
            self._put_edits_aside()
            self.text = self.saved = self.theirs
            self.run()
        self.theirs = None

    def _put_edits_aside(self) -> None:
        if self.file and self.is_edited:
            stamp = datetime.now().strftime("%Y-%m-%d %H.%M.%S.%f")[:-3]
            draft = self.drafts / f"{self.file.stem} {stamp}{self.file.suffix}"
            with suppress(OSError):  # writing then says what is wrong
                self.drafts.mkdir(parents=True, exist_ok=True)
            write_file(draft, self.text)
            self.note = f"Your unsaved edits to {self.file.name} are kept in {draft}"

    def tick(self) -> None:
        workspace = self._workspace
        if self._serial != workspace.serial:
            self._serial = workspace.serial
            with workspace.reporting_errors():
                self._follow(workspace.sampling.run.spec.model if workspace.sampling else None)
        if workspace.wanted_line and workspace.model and not workspace.can_sample:
            try:
                self._show_beside_fit(workspace.model)
            except InputError as error:
                workspace.wanted_line, workspace.front = None, ""
                workspace.report_error(error)
        notice = workspace.notice
        if self.is_in_use and notice and isinstance(notice.error, ModelError):
            self._blame(notice.error)
        if self.is_own and self.is_in_use and perf_counter() - self._glanced > _GLANCE_SECONDS:
            self._glanced = perf_counter()
            with workspace.reporting_errors():
                self._watch()

    def _replace(self, file: Path, text: str, is_own: bool) -> None:
        self.note = ""
        if text != self.text:
            self._put_edits_aside()
        is_same = is_own and self.is_own and file == self.file
        self.file, self.is_own, self.text, self.saved = file, is_own, text, text
        self.source = self.theirs = self.error = self.offered = self._beside = None
        self._data = self._data if is_same else None

    def _follow(self, model: Source | None) -> None:
        """A scene, a lesson or an undo may bring another model, or an older text of this one."""
        before, self._running = self._running, model
        is_beside = self._beside is not None and self._beside is self._workspace.model
        self.is_in_use = is_beside or (model is not None and model.held is None)
        if model is None or model.held or model in (before, self.source):
            return
        is_same, saved = self.is_own and Path(model.file) == self.file, self.saved
        self._replace(Path(model.file), model.text, is_same)
        self.source, self.saved = model, saved if is_same else model.text

    def _start(self, source: Source) -> None:
        workspace, self.source = self._workspace, source
        self._stamps = self._look() | self._stamps
        old, view = workspace.draws.names if workspace.draws else (), workspace.view
        watched = [] if self._is_fresh else [old[index] for index in workspace.pair if old]

        def started(player: Player) -> None:
            names, self._is_fresh = player.run.names, False
            if len(set(watched) & set(names)) == 2:
                workspace.look(pair=tuple(map(names.index, watched)))
            if watched and names == old:
                workspace.look(pairs=view.pairs, log_scale=view.log_scale)
            workspace.set_pace(_PACE)
            workspace.play()
            player.stop_at = min(player.run.warmup + FIRST_DRAWS, player.run.limit)

        with workspace.reporting_errors():
            spec = workspace.spec
            if self._is_fresh:  # settings that suited another target may not suit this one
                spec = RunSpec.of(seed=spec.seed, chains=spec.chains)
            workspace.start(spec.changed(model=source), started)

    def _blame(self, error: ModelError) -> None:
        if error is not self.error:
            self.error = error
            self.wants_data = isinstance(error, MissingData) and self._is_fresh

    def _look(self) -> _Stamps:
        assert self.file is not None
        source, paths = self.source, [self.file, *filter(None, [self._data])]
        if source:
            paths += [self.file.parent / name for name, _ in source.includes]
            paths += [Path(source.data_file)] if source.data_file else []
        if self.error and self.error.file:
            paths.append(Path(self.error.file))
        return {path: file_stamp(path) for path in paths}

    def _watch(self) -> None:
        """An editor may save in several steps, so a change counts once it has stood still."""
        assert self.file is not None
        now = self._look()
        self._stamps = now | self._stamps
        moved = {path for path, stamp in now.items() if stamp and stamp != self._stamps[path]}
        changed, self._changed = self._changed, now if moved else None
        if moved:
            self._workspace.cures.give_way()
        if not moved or changed != now:
            return
        self._stamps = now
        text = plain_lines(read_text(self.file)) if self.file in moved else self.saved
        if text != self.saved:
            if self.is_edited and text != self.text:
                self.theirs = text
                return
            self.text, self.saved, self.theirs = text, text, None
        self.run()


def file_stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
