"""A student's function as a value. Making one runs none of it."""

import inspect
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from importlib.util import decode_source
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samplers.errors import InputError

if TYPE_CHECKING:
    from samplers.isolation.service import Fault

EXAMPLES = ("starter", "retrying")
_MAX_BYTES = 1_000_000


@dataclass(frozen=True, eq=False)
class Code:
    """Each reading is new, since the file may read others."""

    name: str
    file: str  # as tracebacks give it
    text: str
    pickled: bytes = b""  # a function that exists only as an object; `text` is then just to show
    example_name: str = ""

    @classmethod
    def of(cls, given: Any) -> "Code":
        return cls.held(given) if callable(given) else cls.read(given)

    @classmethod
    def read(cls, file: str | os.PathLike[str]) -> "Code":
        path = Path(file).expanduser().absolute()
        try:
            if not path.is_file():
                raise OSError("it is not a file" if path.exists() else "there is no such file")
            if path.stat().st_size > _MAX_BYTES:
                raise OSError(f"a sampler is at most {_MAX_BYTES:,} bytes")
            return cls(path.name, str(path), decode_source(path.read_bytes()))
        except OSError as error:
            raise InputError(f"cannot read {file}: {error.strerror or error}") from None
        except (SyntaxError, UnicodeError):
            raise InputError(f"cannot read {file}: it is not UTF-8 text; save it as that") from None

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

    def evidence(self, fault: "Fault") -> str:
        return f"line {fault.line}: {fault.words}" if fault.line else fault.words

    def refusal(self, fault: "Fault") -> InputError:
        return InputError(f"{self.name}{',' if fault.line else ':'} {self.evidence(fault)}")

    @staticmethod
    def example(name: Any) -> "Code":
        if name not in EXAMPLES:
            raise ValueError(f"should name one of Leapscope's examples: {', '.join(EXAMPLES)}")
        return _example(name)


@cache
def _example(name: str) -> Code:
    text = files("resources").joinpath("samplers", f"{name}.txt").read_text("utf-8")
    return Code(f"{name}.py", f"<{name}>", text, example_name=name)


def defines_step(path: Path) -> bool:
    """Whether a Python file is a sampler rather than a model, even if it has a syntax error."""
    try:
        text = Code.read(path).text
    except InputError:
        return False
    is_model = re.search(
        r"(?m)^(def\s+log_density\b|(log_density|model)\s*=|with .*\bas model\b)", text
    )
    return not is_model and bool(re.search(r"(?m)^(def\s+step\b|step\s*=)", text))
