"""Runs a student's text, in the child process, and finds the sampler in it."""

import __future__

import ast
import inspect
import pickle
import sys
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from samplers.core.records import Array
from samplers.function.code import Code
from samplers.function.outline import ENTRIES, demonstrations
from samplers.function.probe import Probe
from samplers.isolation.service import Fault

Step = Callable[[Array, Probe, np.random.Generator], object]
Form = Literal["step", "class", "sample"]
_FORMS = "step(theta, target, rng), a class with that method, or sample(theta, target, rng, n)"
_DRAWING = (
    *("matplotlib", "matplotlib.pyplot", "matplotlib.pylab", "matplotlib.animation"),
    *("matplotlib.patches", "matplotlib.colors", "matplotlib.cm", "seaborn", "IPython.display"),
)


class Submission(NamedTuple):
    form: Form
    entry: Callable[..., Any]
    values: Mapping[str, float]  # of its keywords, where they are not to be the defaults
    names: Mapping[str, object]  # its module's

    @property
    def first_line(self) -> int:
        function = getattr(self.entry, "step", self.entry)
        return getattr(getattr(function, "__code__", None), "co_firstlineno", 0)

    def tuned(self, function: Callable[..., Any]) -> Callable[..., Any]:
        taken = inspect.signature(function).parameters if self.values else ()
        values = {name: value for name, value in self.values.items() if name in taken}
        return partial(function, **values) if values else function

    def instance(self) -> object:
        """A new one, for each chain, if it is a class."""
        return self.tuned(self.entry)() if self.form == "class" else None

    def step_of(self, instance: Any) -> Step:
        return self.tuned(self.entry if instance is None else instance.step)

    def chain(self, x: Array, target: Probe, rng: np.random.Generator, n: int) -> Array:
        """What `sample` returns, a draw to a row. Burn-in and thinning may leave fewer than `n`."""
        made, dim = self.tuned(self.entry)(x.copy(), target, rng, n), len(x)
        try:
            rows = np.array(_chain_in(made, dim), float)
        except (TypeError, ValueError):
            rows = np.array(np.nan)
        if rows.shape == (0,) or (dim == 1 and rows.ndim == 1):
            rows = rows.reshape(-1, dim)
        elif rows.ndim == 2 and rows.shape[1] != dim == rows.shape[0]:
            rows = rows.T
        if rows.shape[1:] != (dim,):
            found = f"shape {rows.shape}" if rows.ndim else f"a {type(made).__name__}"
            words = f"sample returned {found}, where a chain of {n:,} has shape ({n}, {dim})"
            raise Fault("error", self.first_line, words)
        if not np.isfinite(rows).all():
            raise Fault("error", self.first_line, "sample returned a point that is not finite")
        return rows


def _chain_in(made: object, dim: int) -> object:
    """It may come with more, such as its acceptance rate, or as a list for each coordinate."""
    if inspect.isgenerator(made):
        return [*map(np.array, made)]
    parts = tuple(made.values()) if isinstance(made, dict) else made
    if not isinstance(parts, tuple) or all(np.size(each) == dim for each in parts):
        return made
    return np.transpose(parts[:dim]) if np.ndim(parts[0]) == 1 else parts[0]


class _Nothing(types.ModuleType):
    """Stands for a plotting library, and for all that comes of it: nobody would see the plots."""

    def __getattr__(self, name: str) -> Self:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *_: object, **__: object) -> Self:
        return self

    __getitem__ = __setitem__ = __enter__ = __call__

    def __exit__(self, *_: object) -> None:
        pass

    def __iter__(self) -> Iterator[Self]:
        return iter((self, self))


class _Bar(_Nothing):
    """Stands for tqdm's, which may not be installed."""

    def __init__(self, iterable: Iterable[Any] = (), *_: object, **__: object) -> None:
        self._items = iterable

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)


def load(code: Code, failures: list[BaseException]) -> Submission:
    """A top-level statement that fails is passed over, and its error is added to `failures`."""
    if code.pickled:
        held = pickle.loads(code.pickled)
        name = "sample" if _takes(held, 4) and not _takes(held, 3) else "step"
        return _found({name: held}, code, getattr(held, "__module__", ""))
    sys.modules.update(dict.fromkeys(("IPython", *_DRAWING), _Nothing("plots")))
    bars = _Nothing("bars")
    vars(bars).update(tqdm=_Bar, trange=lambda *ends, **_: _Bar(range(*ends)))
    sys.modules.update(dict.fromkeys(("tqdm", "tqdm.auto", "tqdm.notebook"), bars))
    module = sys.modules["_student"] = types.ModuleType("_student")
    module.__file__, names, entries = code.file, vars(module), dict[str, object]()
    tree, flags = ast.parse(code.text, code.file), 0
    passed_over = demonstrations(tree)
    for statement in (each for each in tree.body if each not in passed_over):
        try:
            compiled = compile(ast.Module([statement], []), code.file, "exec", flags)
            flags = compiled.co_flags & __future__.annotations.compiler_flag
            exec(compiled, names)
        except (Exception, SystemExit) as error:
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                raise
            failures.append(error)
        # A later `for step in range(n)` must not hide the function.
        entries |= {name: names[name] for name in ENTRIES if callable(names.get(name))}
    names |= entries
    return _found(names, code, module.__name__)


def _found(names: Mapping[str, Any], code: Code, module: str) -> Submission:
    """A function `step` comes first; then the last class, which may build on earlier ones."""
    step, sample = names.get("step"), names.get("sample")
    own = [it for it in names.values() if inspect.isclass(it) and it.__module__ == module]
    classes = [each for each in own if callable(getattr(each, "step", None))]
    choices: list[tuple[Form, Any, int]] = [
        ("step", None if inspect.isclass(step) else step, 3),
        *(("class", each, 0) for each in reversed(classes)),
        ("sample", sample, 4),
    ]
    found = [(Submission(form, it, dict(code.values), names), n) for form, it, n in choices]
    found = [(each, count) for each, count in found if callable(each.entry)]
    for each, count in found:
        if _takes(each.entry, count):
            return each
    if not found:
        raise Fault("error", 0, f"it defines no sampler: write {_FORMS}")
    each = found[0][0]
    wanted = {"step": "theta, target, rng", "class": "", "sample": "theta, target, rng, n"}
    name = getattr(each.entry, "__name__", each.form)
    words = f"it cannot be called as {name}({wanted[each.form]}); give any other argument a default"
    raise Fault("error", each.first_line, words)


def _takes(function: Callable[..., Any], count: int) -> bool:
    try:
        with suppress(ValueError):  # a compiled function may not tell
            inspect.signature(function).bind(*[None] * count)
    except TypeError:
        return False
    return True
