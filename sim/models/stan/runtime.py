"""The one module that knows stanli, which runs Stan with no C++ compiler. It uses stanli's
compiler, the BridgeStan C interface, and the function by which its own sampler reports a draw."""

import ctypes
import json
import re
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import stanli
from numpy.typing import NDArray

from samplers.core.records import Array
from sim.models import pointer
from sim.models.data import Json
from sim.models.errors import unusable

_DATA_SEED = 1  # for random numbers in transformed data: one model, whatever the run's seed
_MAX_PRINTS, _MAX_PRINT_LENGTH = 20, 500
_KEPT_PROGRAMS = 8
# A `_Writer` saves 15 ms of a default run, and costs a second loading.
_QUICK_LOAD, _MANY_ROWS = 0.005, 64
# With this note, stanli goes on to report the parameters alone.
_DROPS_DERIVED = re.compile(r"failed at every probe point \((.*)\), so transformed", re.DOTALL)

_library = ctypes.CDLL(str(stanli._runtime_lib_path()))
_compiling = threading.RLock()
_compiled: dict[str, str] = {}  # by text, the latest last
# While this thread loads a program, `notes` is what stanli says itself; `is_again` mutes the rest.
_loading = threading.local()


class StanError(Exception):
    """Stan's own words."""


def _function(name: str, result: type | None, *arguments: type) -> Callable[..., Any]:
    return ctypes.CFUNCTYPE(result, *arguments)((f"bs_{name}", _library))


_ERROR, _FLAGS = POINTER(c_char_p), (c_void_p, c_bool, c_bool)
_construct = _function("model_construct", c_void_p, c_char_p, c_uint, _ERROR)
_destruct = _function("model_destruct", None, c_void_p)
_free_message = _function("free_error_msg", None, c_char_p)
_names = _function("param_names", c_char_p, *_FLAGS)
_free_names = _function("param_unc_names", c_char_p, c_void_p)
_value = _function("log_density", c_int, *_FLAGS, c_void_p, c_void_p, _ERROR)
_gradient = _function("log_density_gradient", c_int, *_FLAGS, c_void_p, c_void_p, c_void_p, _ERROR)
_constrain = _function("param_constrain", c_int, *_FLAGS, c_void_p, c_void_p, c_void_p, _ERROR)
_unconstrain = _function("param_unconstrain", c_int, c_void_p, c_void_p, c_void_p, _ERROR)
_new_rng = _function("rng_construct", c_void_p, c_uint, _ERROR)
_free_rng = _function("rng_destruct", None, c_void_p)


def _address(function: Any) -> int:
    return ctypes.cast(function, c_void_p).value or 0


def _checked(function: Callable[..., Any], *arguments: object) -> Any:
    error = c_char_p()
    result = function(*arguments, byref(error))
    if error.value is not None:
        message = error.value.decode(errors="replace")
        _free_message(error)
        raise StanError(message.strip())
    return result


def _split(names: bytes) -> list[str]:
    return names.decode().split(",") if names else []


def compiled(text: str) -> str:
    """The latest few programs are compiled only once."""
    with _compiling:
        result = _compiled.pop(text, None) or _compile(text)
        remember(text, result)
        return result


def remember(text: str, result: str) -> None:
    """Take what `compiled` gave, perhaps in another process."""
    with _compiling:
        _compiled[text] = result
        if len(_compiled) > _KEPT_PROGRAMS:
            del _compiled[next(iter(_compiled))]


def _compile(text: str) -> str:
    if "\0" in text:  # at which C would take it to end
        raise StanError("the program holds a NUL character. Save it as plain text, in UTF-8")
    try:
        is_embedded = _library.stanli_has_embedded_stanc()
        return stanli.stan_to_mir(text) if is_embedded else _run_compiler(text)
    except (RuntimeError, OSError) as error:
        raise StanError(str(error).strip()) from None


def _run_compiler(text: str) -> str:
    """On Windows it is a program of its own, for which stanli would open a console window."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model.stan")).write_bytes(text.encode())
        done = subprocess.run(
            stanli._compiler_command(Path(path.name)),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    if done.returncode or not done.stdout:
        raise StanError(done.stderr.strip() or f"Stan's compiler ended with code {done.returncode}")
    return done.stdout


class Generator:
    """The random numbers of generated quantities."""

    def __init__(self, seed: int) -> None:
        self.handle = _checked(_new_rng, seed % 2**32)
        weakref.finalize(self, _free_rng, self.handle).atexit = False


class _Writer:
    """Reports draws as stanli's own sampler does. BridgeStan's function gives the same numbers, but
    seeds a generator for each, which takes as long as a small model's whole iteration. This one
    has a single stream of random numbers, and serves one thread at a time."""

    def __init__(self, mir: str, data: Mapping[str, Json]) -> None:
        options, error = stanli._ModelOpts(_DATA_SEED, 1, 0), ctypes.create_string_buffer(256)
        _loading.is_again = True
        try:
            self._model = stanli._lib.stanli_model_new_with_opts(
                mir.encode(), json.dumps(data).encode(), byref(options), error, len(error)
            )
        finally:
            _loading.is_again = False
        weakref.finalize(self, stanli._lib.stanli_model_free, self._model).atexit = False
        self._columns = stanli._lib.stanli_wa_n_columns(self._model) if self._model else -1
        self._busy = threading.Lock()

    def wrote(self, rows: Array, out: Array, statuses: Array) -> bool:
        if self._columns != out.shape[1] or not self._busy.acquire(blocking=False):
            return False
        try:
            pointer.write_rows(_address(_library.stanli_wa_row), self._model, rows, out, statuses)
        finally:
            self._busy.release()
        return True


class Program:
    """A compiled program with its data. Any number of threads may evaluate it at once."""

    def __init__(self, text: str, data: Mapping[str, Json], is_quiet: bool = False) -> None:
        mir, began = compiled(text), time.perf_counter()
        manifest = {"build_id": stanli.build_id(), "mir": mir, "name": "model"}
        payload = json.dumps({**data, "__stanli": manifest}).encode()
        notes: list[str] = []
        _loading.notes = notes
        try:
            self._handle = _checked(_construct, payload, _DATA_SEED)
        finally:
            _loading.notes = None
        weakref.finalize(self, _destruct, self._handle).atexit = False
        if dropped := _DROPS_DERIVED.search("".join(notes)):
            raise StanError(dropped[1])
        if notes and not is_quiet:
            say("Part of this program is interpreted by stanli, which is slow.", once=True)
        self.free_names = _split(_free_names(self._handle))
        self.names = _split(_names(self._handle, True, True))
        self.declared = len(_split(_names(self._handle, False, False)))
        self.ungenerated = len(_split(_names(self._handle, True, False)))
        is_quick = time.perf_counter() - began < _QUICK_LOAD
        suits = is_quick and self.ungenerated == len(self.names)
        self._writer = cache(partial(_Writer, mir, data)) if suits else None

    def params(self) -> Array:
        return pointer.params_for(self, self._handle, _address(_value), _address(_gradient))

    def evaluate(self, point: Array) -> tuple[float, Array]:
        """The log density and its gradient. Raises the reason if a sampler cannot use the point."""
        point = np.ascontiguousarray(point, dtype=float).reshape(len(self.free_names))
        value, slopes = c_double(), np.zeros(len(point))
        places = point.ctypes.data, byref(value), slopes.ctypes.data
        _checked(_gradient, self._handle, True, True, *places)
        if reason := unusable(value.value, slopes):
            raise StanError(reason)
        return value.value, slopes

    def constrain(self, rows: Array, generator: Generator) -> tuple[Array, NDArray[np.bool]]:
        """All that the program reports for each row, and which rows failed and so hold NaN."""
        out, statuses = np.empty((len(rows), len(self.names))), np.empty(len(rows))
        is_many = len(rows) >= _MANY_ROWS
        if not (is_many and self._writer and self._writer().wrote(rows, out, statuses)):
            handles = _address(_constrain), self._handle, generator.handle
            pointer.constrain_rows(*handles, rows, out, statuses)
        out[statuses != 0] = np.nan
        return out, statuses != 0

    def check_constrains(self, point: Array, generator: Generator) -> None:
        """Raises Stan's reason if the program cannot report this point."""
        out = np.empty(len(self.names))
        places = point.ctypes.data, out.ctypes.data, generator.handle
        _checked(_constrain, self._handle, True, True, *places)

    def unconstrain(self, values: Array) -> Array:
        """From the declared parameters. Raises Stan's reason if they break a constraint."""
        values = np.ascontiguousarray(values, dtype=float).reshape(self.declared)
        out = np.empty(len(self.free_names))
        _checked(_unconstrain, self._handle, values.ctypes.data, out.ctypes.data)
        return out


_printed: list[str] = []


def collect_prints() -> list[str]:
    """A list that will hold the first lines printed from now on, by any program: Stan does not
    say which one printed. They also go to standard error."""
    global _printed
    _printed = []
    return _printed


def say(line: str, once: bool = False) -> None:
    if once and line in _printed:
        return
    _printed.append(line)
    if sys.stderr:
        print(line, file=sys.stderr)


@ctypes.CFUNCTYPE(None, c_void_p, c_size_t)
def _print(address: int, length: int) -> None:
    notes = getattr(_loading, "notes", None)
    if notes is not None and ctypes.string_at(address, length).startswith(b"stanli: parts of"):
        notes.append(ctypes.string_at(address, length).decode(errors="replace"))
        return
    if len(_printed) > _MAX_PRINTS or getattr(_loading, "is_again", False):
        return
    line = ctypes.string_at(address, min(length, _MAX_PRINT_LENGTH)).decode(errors="replace")
    if len(_printed) == _MAX_PRINTS:
        say("(The model prints more, which is not shown.)")
    elif line.strip():
        say(line.rstrip())


_checked(_function("set_print_callback", c_int, c_void_p, _ERROR), _address(_print))
