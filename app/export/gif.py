"""Pictures of one size as a looping GIF."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from sim.formats.atomic import replacing
from sim.progress import Progress

_SAMPLES = 6  # the frames from which the colours are chosen
_LAST_MS = 2000


class Reel:
    """Frames wait here compressed: a hundred bare ones would take hundreds of megabytes."""

    def __init__(self) -> None:
        self.size = (0, 0)
        self._frames: list[bytes] = []
        self._milliseconds: list[int] = []

    def __len__(self) -> int:
        return len(self._frames)

    def add(self, picture: Image.Image, milliseconds: int) -> None:
        if self._frames and picture.size != self.size:
            raise ValueError(f"a frame of {picture.size} cannot follow frames of {self.size}")
        self.size = picture.size
        self._frames.append(zlib.compress(picture.convert("RGB").tobytes(), 1))
        self._milliseconds.append(milliseconds)

    def write(self, path: Path, progress: Progress) -> None:
        """The last frame is held. All share one palette, so that nothing flickers."""
        palette = self._palette()

        def reduced() -> Iterator[Image.Image]:
            for number in range(len(self)):
                progress.tell(number / len(self))
                yield self._frame(number).quantize(palette=palette, dither=Image.Dither.NONE)

        frames, times = reduced(), [*self._milliseconds]
        times[-1] += _LAST_MS
        with replacing(path) as draft:
            next(frames).save(
                draft, "GIF", save_all=True, append_images=frames, duration=times, loop=0
            )

    def _frame(self, number: int) -> Image.Image:
        return Image.frombytes("RGB", self.size, zlib.decompress(self._frames[number]))

    def _palette(self) -> Image.Image:
        width, height = self.size
        sheet = Image.new("RGB", (width, height * _SAMPLES))
        for place in range(_SAMPLES):
            sheet.paste(self._frame(place * (len(self) - 1) // (_SAMPLES - 1)), (0, place * height))
        return sheet.quantize(255, Image.Quantize.FASTOCTREE)
