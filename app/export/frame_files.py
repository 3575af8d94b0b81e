"""A film's frames, kept as its file's name asks: a GIF, a PDF's pages, or numbered pictures."""

import zlib
from pathlib import Path

from PIL import Image
from PySide6.QtWidgets import QWidget

from app.export.gif import Reel
from app.export.picture import Booklet, check_picture_name, encoded, slide_image
from app.export.slide import FILMS, Slide
from sim.formats.atomic import replacing, replacing_all
from sim.progress import Progress


def film_paths(path: Path, frames: int) -> list[Path]:
    """Numbered pictures are named as LaTeX's \\multiinclude and \\animategraphics expect."""
    check_picture_name(path, FILMS)
    if path.suffix.lower() in (".gif", ".pdf"):
        return [path]
    return [path.with_stem(f"{path.stem}-{number}") for number in range(frames)]


class FrameFiles:
    """`add` each frame and `close`; then any thread may `write`."""

    def __init__(self, path: Path, slide: Slide) -> None:
        self._path, self._slide, self._kind = path, slide, path.suffix.lower()
        self._reel, self._files = Reel(), list[bytes]()
        self._booklet = Booklet(slide) if self._kind == ".pdf" else None

    def add(self, widget: QWidget, milliseconds: int) -> None:
        if self._booklet:
            self._booklet.add(widget)
        elif self._kind == ".gif":
            image = slide_image(widget, self._slide)
            size, pixels = (image.width(), image.height()), bytes(image.constBits())
            frame = Image.frombytes("RGB", size, pixels, "raw", "RGB", image.bytesPerLine())
            self._reel.add(frame, milliseconds)
        else:
            self._files.append(zlib.compress(encoded(widget, self._slide, self._kind), 1))

    def close(self) -> None:
        if self._booklet:
            self._pdf, self._booklet = self._booklet.close(), None

    def write(self, progress: Progress) -> None:
        if self._kind == ".gif":
            self._reel.write(self._path, progress)
        elif self._kind == ".pdf":
            with replacing(self._path) as draft:
                draft.write_bytes(self._pdf)
        else:
            with replacing_all(film_paths(self._path, len(self._files))) as drafts:
                for number, draft in enumerate(drafts):
                    progress.tell(number / len(drafts))
                    draft.write_bytes(zlib.decompress(self._files[number]))
