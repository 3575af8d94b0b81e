"""Paints in a process of its own. A notebook's kernel then loads no Qt, and a window's theme and
thread have no bearing on a page."""

import gc
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from app import gains
from app.export.pages.drawings import Drawing
from app.export.pages.writer import Picture
from samplers.errors import LeapscopeError
from samplers.isolation.service import Fault, Service
from samplers.isolation.worker import Worker

if TYPE_CHECKING:
    from sim.grading.grade import Grade

_PATIENCE = 120.0  # seconds; the first picture loads Qt, and has the system list its fonts


class PaintError(LeapscopeError):
    pass


class _Easel(Service):
    def paint(self, function: str, subject: object, sets_gains: bool) -> Any:
        gains.are_set.set(sets_gains)
        gc.disable()  # a collection on the service's other thread could free a plot there
        made = resolve_name(f"app.export.pages.{function}")(subject)
        gc.collect()
        return made


class Painter:
    """The process starts with the first picture, and ends when this is closed or dropped."""

    def __init__(self) -> None:
        self._worker: Worker[_Easel] | None = None

    def __call__(self, drawing: Drawing) -> Picture:
        return self._ask("pictures:painted", drawing)

    def of_grade(self, grade: "Grade") -> list[Picture]:
        return self._ask("feedback:pictures_of", grade)

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def _ask(self, function: str, subject: object) -> Any:
        """The function goes by its name, since importing it would load Qt here."""
        if not (self._worker and self._worker.is_alive):
            self._worker = Worker(_Easel)
        try:
            return self._worker.ask(_PATIENCE, _Easel.paint, function, subject, gains.are_set.get())
        except Fault as fault:
            raise PaintError(f"Qt could not draw a picture: {fault.words}") from None
