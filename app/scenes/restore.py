"""Takes a scene from the workspace, and reruns one and puts it there."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from app.scenes.format import Position, Scene, SceneLayout
from app.state.player import Player
from app.state.tasks import Tasks
from app.state.workspace import Workspace
from samplers.errors import InputError, LeapscopeError
from sim.progress import Progress

if TYPE_CHECKING:
    from sim.run import Run

OTHER_DRAWS = (
    "These draws differ from those that the scene was saved with: its settings were edited, or it "
    "comes from another release or processor."
)
_NUMBERS_AT_ONCE = 1_000_000


class Rerun(NamedTuple):
    run: "Run"
    differs: bool  # from the draws that the scene's hash was taken of


def draws_hash(run: "Run", length: int) -> str:
    digest, step = hashlib.sha256(), _NUMBERS_AT_ONCE // run.target.dim
    for chain in range(run.chains):
        for start in range(0, length, step):
            piece = run.positions(chain, start, min(start + step, length), sampled=True)
            digest.update(piece.astype("<f8").tobytes())
    return digest.hexdigest()[:16]


def position_of(player: Player) -> Position:
    return Position.of(
        reached=player.reached,
        chain=player.cursor.chain,
        iteration=player.cursor.iteration,
        event=0 if player.what_if else player.cursor.event,  # a preview is no part of the run
        phase=player.cursor.phase.name.lower(),
        stepping=player.stepping,
    )


def capture(workspace: Workspace, layout: SceneLayout) -> Callable[[], Scene]:
    """Work for a job: the scene as it is now, with the hash of its draws."""
    player = workspace.player
    if not workspace.can_sample:
        raise InputError(
            "A scene holds the settings and seed that remake a run, so it cannot hold a fit. "
            "File > Open recent reopens this one, and its metrics, draws and pictures export."
        )
    if player is None:
        raise InputError("There is no run to save yet.")
    run = player.run
    if not isinstance(run.spec.model_dump(include={"code"})["code"], str | None):
        raise InputError("A scene cannot hold your own sampler. Share its file instead.")
    scene = Scene.of(
        run=run.spec,
        position=position_of(player),
        pace=str(workspace.pace),
        view=workspace.view,
        pins=workspace.pinned,
        layout=layout,
    )
    if run.length < scene.length:  # the sampler has not got there, so there is nothing to hash
        return lambda: scene
    return lambda: scene.model_copy(update={"draws_hash": draws_hash(run, scene.length)})


def rerun(scene: Scene, progress: Progress | None = None, may_run_python: bool = False) -> Rerun:
    from sim.run import Run  # loads Numba

    if scene.python and not may_run_python:
        raise InputError(
            f"the scene would run the Python file {scene.python[0].file:.300}. Open it in the "
            "window, which asks first"
        )
    run = Run(scene.run)
    run.complete(scene.length, progress or Progress())
    saved = scene.draws_hash
    return Rerun(run, saved is not None and saved != draws_hash(run, scene.length))


def stage(workspace: Workspace, scene: Scene, run: "Run") -> None:
    """Make `run` the current one, paused at the scene's step."""
    workspace.play(False)
    player = workspace.adopt(run)
    workspace.pinned = scene.pins
    workspace.set_pace(scene.speed)
    workspace.look(**scene.view.model_dump())
    player.available = run.length
    go_to(player, scene)


def go_to(player: Player, scene: Scene) -> None:
    player.reached, at = scene.reached, scene.position
    player.go(scene.cursor)
    player.stepping = at.event is not None if at.stepping is None else at.stepping


def open_scene(
    workspace: Workspace, tasks: Tasks, scene: Scene, title: str, then: Callable[[], None]
) -> None:
    """The current run goes on until the scene's is ready, and stays if that cannot be made."""
    for source in scene.python:
        if not workspace.trusts(source):
            workspace.tell(f"Did not open {title}, so {source.name} was not run.")
            return

    def ready(made: Rerun) -> None:
        stage(workspace, scene, made.run)
        then()
        if made.differs:
            workspace.report_error(LeapscopeError(OTHER_DRAWS))

    def failed(error: LeapscopeError) -> None:
        if workspace.run is None:
            workspace.start(workspace.spec, lambda _: failed(error))
        workspace.report_error(InputError(f"cannot open {title}: {error}"))

    def cancelled() -> None:
        if workspace.run is None:
            workspace.start(workspace.spec)

    if workspace.run:  # this takes the place of any run that was being built
        workspace.spec = workspace.run.spec
    workspace.awaited, work = scene.run, partial(rerun, scene, may_run_python=True)
    tasks.start("run", f"Opening {title}", work, ready, failed, cancelled)


def go_back(workspace: Workspace, tasks: Tasks) -> None:
    """Make the last run again, as far as it had been seen."""
    if workspace.before is None:
        workspace.tell("There is no earlier run to go back to.")
        return
    spec, reached = workspace.before
    view = workspace.view.for_other_parameters()
    scene = Scene.of(run=spec, position={"reached": reached}, pace=str(workspace.pace), view=view)
    open_scene(workspace, tasks, scene, "the run before", lambda: None)
