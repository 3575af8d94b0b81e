"""Paints in a process of its own. A notebook's kernel then loads no Qt, and a window's theme and
thread have no bearing on a page."""

import gc

from app.export.pages.drawings import Drawing
from app.export.pages.writer import Picture
from samplers.errors import LeapscopeError
from samplers.isolation.service import Fault, Service
from samplers.isolation.worker import Worker

_PATIENCE = 120.0  # seconds; the first picture loads Qt, and has the system list its fonts


class _Easel(Service):
    def paint(self, drawing: Drawing) -> Picture:
        from app.export.pages.pictures import painted

        gc.disable()  # a collection on the service's other thread could free a plot there
        picture = painted(drawing)
        gc.collect()
        return picture


class Painter:
    """The process starts with the first picture, and ends when this is closed or dropped."""

    def __init__(self) -> None:
        self._worker: Worker[_Easel] | None = None

    def __call__(self, drawing: Drawing) -> Picture:
        if not (self._worker and self._worker.is_alive):
            self._worker = Worker(_Easel)
        try:
            return self._worker.ask(_PATIENCE, _Easel.paint, drawing)
        except Fault as fault:
            raise LeapscopeError(f"Qt could not draw a picture: {fault.words}") from None

    def close(self) -> None:
        if self._worker:
            self._worker.close()
