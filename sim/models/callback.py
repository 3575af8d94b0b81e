"""Python functions of the sampled space, behind the C addresses that the kernels call."""

import ctypes
import math
import threading
import traceback
from collections.abc import Callable
from ctypes import c_bool, c_double, c_int, c_void_p
from typing import Any

import numpy as np

from samplers.core.records import Array
from sim.models import pointer
from sim.models.errors import ModelError, unusable

_FIRST = (c_void_p, c_bool, c_bool, c_void_p, ctypes.POINTER(c_double))
_VALUE = ctypes.CFUNCTYPE(c_int, *_FIRST, c_void_p)
_GRADIENT = ctypes.CFUNCTYPE(c_int, *_FIRST, c_void_p, c_void_p)


def blame(error: BaseException, file: str) -> ModelError:
    """An exception from the user's code, at the last line of `file` that it passed through."""
    if isinstance(error, ModelError):
        return error
    if isinstance(error, SyntaxError) and error.filename == file:
        return ModelError(f"{type(error).__name__}: {error.msg}", file, error.lineno)
    steps = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in steps if frame.f_code.co_filename == file]
    words = " ".join(str(error).split())[:500]
    cause = f"{type(error).__name__}: {words}" if words else type(error).__name__
    blamed = ModelError(cause, file, lines[-1] if lines else None)
    blamed.__cause__ = error
    return blamed


class Callbacks:
    """One call runs at a time, since a user's function may keep state. An overflow is a point of
    zero density, as in NumPy and Stan; any other exception ends the run."""

    def __init__(
        self,
        value: Callable[[Array], float],
        value_and_gradient: Callable[[Array], tuple[float, Array]],
        dim: int,
        file: str,
        line: int | None = None,
    ) -> None:
        self._value, self._value_and_gradient = value, value_and_gradient
        self._vector: Any = c_double * dim
        self._file, self._line = file, line
        self._lock = threading.RLock()
        self._entries = (
            _VALUE(lambda _m, _p, _j, point, out, _e: self._answer(point, out, None)),
            _GRADIENT(lambda _m, _p, _j, point, out, slopes, _e: self._answer(point, out, slopes)),
        )

    def params(self) -> Array:
        value, gradient = (ctypes.cast(each, c_void_p).value or 0 for each in self._entries)
        return pointer.params_for(self, 0, value, gradient)

    def _answer(self, point: int, out: "ctypes._Pointer[c_double]", slopes: int | None) -> int:
        try:
            position = np.frombuffer(self._vector.from_address(point)).copy()
            with self._lock, np.errstate(all="ignore"):
                if slopes is None:
                    out[0] = self._value(position)
                else:
                    gradient = np.frombuffer(self._vector.from_address(slopes))
                    out[0], gradient[:] = self._value_and_gradient(position)
        except OverflowError:
            return pointer.REJECTED
        except BaseException as error:  # ctypes would print it and carry on
            is_ctrl_c = isinstance(error, KeyboardInterrupt)
            pointer.kept.error = error if is_ctrl_c else blame(error, self._file)
            return pointer.FAILED
        return pointer.ACCEPTED

    def values(self, points: Array) -> Array:
        """For pictures, which reach where no chain goes: an exception leaves a gap."""
        out = np.full(len(points), math.nan)
        for row, point in enumerate(points):
            try:
                with self._lock, np.errstate(all="ignore"):
                    out[row] = self._value(point.copy())
            except (Exception, SystemExit):
                continue
        return out

    def find_fault(self, point: Array, _with_line: bool) -> ModelError | None:
        try:
            with self._lock, np.errstate(all="ignore"):
                reason = unusable(*self._value_and_gradient(np.array(point, dtype=float)))
        except (Exception, SystemExit) as error:
            return blame(error, self._file)
        return ModelError(reason, self._file, self._line) if reason else None
