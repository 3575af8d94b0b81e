"""What typesetting adds to a step: `python -m benchmarks.typeset`. Times are the processor's."""

import time
from collections.abc import Callable

import numpy as np

from app.export.picture import offscreen_application
from app.panels.base import plain_label
from app.panels.narration import NarrationView
from app.panels.typeset.outlines import outline
from app.theme import PROJECTOR_SCALE, theme
from samplers.recording import Frame
from sim.run import sample
from sim.spec import RunSpec


def milliseconds(show: Callable[[Frame], object], frames: list[Frame]) -> str:
    times = []
    for frame in frames:
        began = time.process_time()
        show(frame)
        times.append(1000 * (time.process_time() - began))
    return f"median {np.median(times):.1f} ms, 95% {np.quantile(times, 0.95):.1f} ms"


def main() -> None:
    offscreen_application()
    theme.apply(False, PROJECTOR_SCALE)
    began = time.process_time()
    outline("x")
    print(f"The first formula: {1000 * (time.process_time() - began):.0f} ms")

    run = sample(RunSpec.of(target="banana", sampler="nuts", chains=1), 40, 1)
    recordings = [run.replay(0, iteration) for iteration in range(run.warmup, run.length)]
    frames = [Frame(each, number) for each in recordings for number in range(len(each.events))][
        :600
    ]
    story, view, label = run.story, NarrationView(), plain_label(wrap=True)
    for widget in (view, label):
        widget.resize(560, 330)

    def typeset(frame: Frame) -> None:
        view.tell(story, story.narrate(frame, False), ", ".join(story.givens(frame.recording)))
        view.grab()

    def unset(frame: Frame) -> None:
        label.setText(story.narrate(frame, False).text)
        label.grab()

    print(f"A step of NUTS, narrated and painted, over the first {len(frames)}:")
    print("  typeset, with pseudocode:", milliseconds(typeset, frames))
    print("  as a plain label, without:", milliseconds(unset, frames))


if __name__ == "__main__":
    main()
