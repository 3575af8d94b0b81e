"""A student's sampler as a value. Making one runs none of it."""

import ast
import inspect
import os
import re
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.resources import files
from importlib.util import decode_source
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samplers.errors import InputError
from samplers.function.notebook import script_of
from samplers.function.outline import defaults_in

if TYPE_CHECKING:
    from samplers.isolation.service import Fault

EXAMPLES = ("starter", "retrying")
_MAX_BYTES = {".py": 1_000_000, ".ipynb": 100_000_000}  # a notebook holds its pictures
SUFFIXES = tuple(_MAX_BYTES)


@dataclass(frozen=True, eq=False)
class Code:
    """Each reading is new, since the file may read others."""

    name: str
    file: str  # as tracebacks give it
    text: str
    pickled: bytes = b""  # a function that exists only as an object; `text` is then just to show
    example_name: str = ""
    cells: tuple[tuple[int, int], ...] = ()  # a notebook's: each one's number, and its heading line
    values: tuple[tuple[str, float], ...] = ()  # of keywords, in place of their defaults

    @classmethod
    def of(cls, given: Any) -> "Code":
        return cls.held(given) if callable(given) else cls.read(given)

    @classmethod
    def read(cls, file: str | os.PathLike[str]) -> "Code":
        path = Path(file).expanduser().absolute()
        try:
            if not path.is_file():
                raise OSError("it is not a file" if path.exists() else "there is no such file")
            suffix = path.suffix.lower()
            if path.stat().st_size > (most := _MAX_BYTES.get(suffix, _MAX_BYTES[".py"])):
                raise OSError(f"a sampler is at most {most:,} bytes")
            text = _decoded(path.read_bytes(), str(file))
            text, cells = script_of(text) if suffix == ".ipynb" else (text, ())
            if len(text) > (most := _MAX_BYTES[".py"]):
                raise OSError(f"a sampler's code is at most {most:,} letters")
            return cls(path.name, str(path), text, cells=cells)
        except OSError as error:
            raise InputError(f"cannot read {file}: {error.strerror or error}") from None
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, RecursionError):
            raise InputError(f"cannot read {file}: it is not a whole Jupyter notebook") from None

    @classmethod
    def held(cls, step: Callable[..., Any]) -> "Code":
        """Its module goes with it, since the child process may be unable to import that."""
        import cloudpickle

        module = sys.modules.get(getattr(step, "__module__", ""))
        lines, first = list[str](), 1
        with suppress(OSError, TypeError):
            lines, first = inspect.getsourcelines(step)
        try:
            if module:
                cloudpickle.register_pickle_by_value(module)
            pickled = cloudpickle.dumps(step)
        except Exception as error:
            raise InputError(f"sampler: it cannot be sent to another process: {error}") from None
        finally:
            if module:
                cloudpickle.unregister_pickle_by_value(module)
        file = getattr(getattr(step, "__code__", None), "co_filename", "")
        text = "\n" * (first - 1) + "".join(lines)
        return cls(getattr(step, "__name__", "step"), file, text, pickled)

    @cached_property
    def defaults(self) -> dict[str, float]:
        try:
            with warnings.catch_warnings(action="ignore"):
                return defaults_in(ast.parse(self.text))
        except (SyntaxError, ValueError, RecursionError, MemoryError):  # running it will say why
            return {}

    @property
    def keywords(self) -> dict[str, float]:
        """Those that have numbers for defaults, with their values."""
        return self.defaults | dict(self.values)

    def tuned(self, /, **values: float) -> "Code":
        return replace(self, values=tuple((dict(self.values) | values).items()))

    def evidence(self, fault: "Fault") -> str:
        cells = [(number, head) for number, head in self.cells if head < fault.line]
        if cells:
            return f"cell {cells[-1][0]}, line {fault.line - cells[-1][1]}: {fault.words}"
        return f"line {fault.line}: {fault.words}" if fault.line else fault.words

    def refusal(self, fault: "Fault") -> InputError:
        return InputError(f"{self.name}{',' if fault.line else ':'} {self.evidence(fault)}")

    @staticmethod
    def example(name: Any) -> "Code":
        if name not in EXAMPLES:
            raise ValueError(f"should name one of Leapscope's examples: {', '.join(EXAMPLES)}")
        return _example(name)


def _decoded(data: bytes, label: str) -> str:
    """As Python reads it or, failing that, as an editor on Windows would have saved it."""
    try:
        return decode_source(data)
    except (SyntaxError, UnicodeError):
        from samplers.text import decoded  # which each student's process can do without

        return decoded(data, label).replace("\r\n", "\n")


@cache
def _example(name: str) -> Code:
    text = files("resources").joinpath("samplers", f"{name}.txt").read_text("utf-8")
    return Code(f"{name}.py", f"<{name}>", text, example_name=name)


def defines_step(path: Path) -> bool:
    """Whether a file is a sampler rather than a model, even if it has a syntax error."""
    if path.suffix.lower() == ".ipynb":
        return True
    try:
        text = Code.read(path).text
    except InputError:
        return False
    is_model = re.search(
        r"(?m)^(def\s+log_density\b|(log_density|model)\s*=|with .*\bas model\b)", text
    )
    return not is_model and bool(re.search(r"(?m)^(\s*def\s+step\b|def\s+sample\b|step\s*=)", text))
