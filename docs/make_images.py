"""Draws the manual's screenshots and its animation with the real window, offscreen.

python docs/make_images.py
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image, ImageSequence
from PySide6.QtCore import QSettings

from app.export.picture import offscreen_application, save_picture
from app.export.render import quiet_workspace, render_film, render_scene
from app.export.slide import Slide
from app.scenes.format import Scene
from app.scenes.restore import rerun, stage
from app.window.main import MainWindow
from samplers.core.records import Event
from samplers.dynamics.tree import Growth, StopReason
from sim.models.examples import examples
from sim.progress import Progress
from sim.run import sample
from sim.spec import RunSpec

IMAGES = Path(__file__).with_name("images")
DRAWS, FRAME_MS = 600, 900
STEPPING = {"docks": [[45, "density"], [55, [68, "tree"], [32, "step"]]]}
SPLIT = {"split_steps": True, "follow_path": True}


def scene_at(spec: RunSpec, event: int | None = None, **wanted: int) -> dict[str, Any]:
    """The newest draw whose statistics are as `wanted`, at its last `event` of that kind."""
    run = sample(spec, DRAWS)
    matches = [run.statistic(name, 0, run.length)[0] == value for name, value in wanted.items()]
    iteration = int(np.flatnonzero(np.all(matches, axis=0))[-1])
    kinds = run.replay(0, iteration).events["kind"]
    number = None if event is None else int(np.flatnonzero(kinds == event)[-1])
    position = {"reached": run.length, "iteration": iteration, "event": number, "stepping": True}
    return {"run": spec, "position": position}


def photograph(name: str, size: tuple[int, int], dark: bool = False, **values: Any) -> None:
    scene = Scene.of(**values)
    render_scene(scene, rerun(scene), IMAGES / f"{name}.png", None, Slide(*size), dark)


def film(name: str, **values: Any) -> None:
    scene, out = Scene.of(**values), IMAGES / f"{name}.gif"
    render_film(scene, rerun(scene), out, "transition", Slide(1000, 540), False, Progress())
    with Image.open(out) as slow:  # at a pace for reading every caption, it would seem a still
        frames = [frame.copy() for frame in ImageSequence.Iterator(slow)]
    frames[0].save(out, save_all=True, append_images=frames[1:], duration=FRAME_MS, loop=0)


def schools() -> None:
    spec = RunSpec.of(model=examples()["Eight schools"], metric="stan")
    run = sample(spec, 1000)
    iteration, chain = max((at, chain) for chain in range(4) for at in run.divergences(chain))
    position = {"reached": run.length, "chain": chain, "iteration": iteration, "stepping": True}
    photograph("model", (1366, 768), run=spec, position=position, layout={"preset": "model"})


def cure() -> None:
    """A scene holds no cure, so the window is asked for one."""
    spec = RunSpec.of(model=examples()["Eight schools"])
    scene = Scene.of(run=spec, position={"reached": 150 + 1000}, layout={"preset": "model"})
    application = offscreen_application(False)
    with quiet_workspace(scene) as workspace, TemporaryDirectory() as folder:
        settings = QSettings(str(Path(folder, "window.ini")), QSettings.Format.IniFormat)
        window = MainWindow(workspace, settings)
        window.appearance.use_theme("light")
        window.resize(1366, 768)
        window.show()
        stage(workspace, scene, rerun(scene).run)
        window.lay_out(scene.layout)

        def refresh() -> bool:
            application.processEvents()
            return window.clock.refresh_all()

        workspace.settle(refresh)
        for click in (workspace.cures.ask, workspace.cures.open):
            click()
            workspace.settle(refresh)
        save_picture(window, IMAGES / "cure.png", Slide(1366, 768))
        window.close()
        settings.sync()


def main() -> None:
    robot = RunSpec.of(adapt=False, step_size=0.2)
    turned = {"tree_depth": 4, "stop": StopReason.U_TURN}
    close = {"layout": STEPPING, "view": {"follow_path": True}}
    film("tree", **scene_at(robot, **turned), **close)
    photograph("window", (1440, 860), **scene_at(robot, **turned))
    photograph("u-turn", (1200, 680), **scene_at(robot, Growth.U_TURN, **turned), **close)

    hmc = RunSpec.of(sampler="hmc", step_size=0.4, steps=6, chains=1)
    kick = scene_at(hmc, Event.LEAPFROG, moved=True)
    kick["position"]["phase"] = "kick"
    photograph("half-kick", (1200, 680), **kick, layout=STEPPING, view=SPLIT)

    funnel = scene_at(RunSpec.of(target="funnel"), stop=StopReason.DIVERGENCE)
    layout = {"docks": [[[68, "density"], [32, "warnings"]], [[60, "tree"], [40, "trace"]]]}
    photograph("divergence", (1200, 740), dark=True, **funnel, layout=layout)

    arm = {"run": RunSpec.of(target="arm"), "position": {"reached": 1000 + DRAWS}}
    photograph("arm", (1366, 768), **arm, layout={"preset": "robot"})

    schools()
    cure()


if __name__ == "__main__":
    main()
