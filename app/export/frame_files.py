"""A film's frames, kept as its file's name asks: a GIF, a PDF's pages, or numbered pictures."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from PySide6.QtWidgets import QWidget

from app.export.picture import Booklet, encoded, slide_image
from app.export.slide import Slide, film_outputs, frame_mark
from sim.formats.atomic import replacing_all
from sim.formats.outputs import check_outputs
from sim.progress import Progress

_SAMPLES = 6  # the frames from which a GIF's colours are chosen
_LAST_MS = 2000  # for which its last frame is held


class FrameFiles:
    """`add` each frame and `close`; then any thread may `write`."""

    def __init__(self, path: Path, slide: Slide, frames: int) -> None:
        check_outputs(outputs := film_outputs(path, frames))
        paths = [each for each, _ in outputs if each]
        self.paths, self._old = paths[:frames], paths[frames:]
        self._slide, self._kind = slide, path.suffix.lower()
        self._files: list[bytes] = []  # compressed: bare frames would take hundreds of megabytes
        self._milliseconds: list[int] = []
        self._booklet = Booklet(slide) if self._kind == ".pdf" else None

    def add(self, widget: QWidget, milliseconds: int) -> None:
        self._milliseconds.append(milliseconds)
        if self._booklet:
            self._booklet.add(widget)
        elif self._kind == ".gif":
            image = slide_image(widget, self._slide)
            self._files.append(zlib.compress(image.constBits(), 1))
            self._stride = image.bytesPerLine()
        else:
            data = encoded(widget, self._slide, self._kind, frame_mark(len(self._files)))
            self._files.append(zlib.compress(data, 1))

    def close(self) -> None:
        if self._booklet:
            self._pdf, self._booklet = self._booklet.close(), None

    def write(self, progress: Progress) -> None:
        with replacing_all(self.paths) as drafts:
            if self._kind == ".gif":
                frames, (*times, last) = self._in_one_palette(progress), self._milliseconds
                film = {"append_images": frames, "duration": [*times, last + _LAST_MS], "loop": 0}
                next(frames).save(drafts[0], "GIF", save_all=True, **film)
            elif self._kind == ".pdf":
                drafts[0].write_bytes(self._pdf)
            else:
                for number, draft in enumerate(drafts):
                    progress.tell(number / len(drafts))
                    draft.write_bytes(zlib.decompress(self._files[number]))
            for old in self._old:
                old.unlink(missing_ok=True)

    def _in_one_palette(self, progress: Progress) -> Iterator[Image.Image]:
        """So that nothing flickers."""
        (width, height, _), count = self._slide, len(self._files)

        def frame(number: int) -> Image.Image:
            pixels = zlib.decompress(self._files[number])
            return Image.frombytes("RGB", (width, height), pixels, "raw", "RGB", self._stride)

        sheet = Image.new("RGB", (width, height * _SAMPLES))
        for place in range(_SAMPLES):
            sheet.paste(frame(place * (count - 1) // (_SAMPLES - 1)), (0, place * height))
        palette = sheet.quantize(255, Image.Quantize.FASTOCTREE)
        for number in range(count):
            progress.tell(number / count)
            yield frame(number).quantize(palette=palette, dither=Image.Dither.NONE)
