"""What a submission's text shows: its numeric defaults, and the statements that only try it."""

import ast
import math
from collections.abc import Iterator

ENTRIES = ("step", "sample")
_Definition = ast.FunctionDef | ast.ClassDef


def defaults_in(module: ast.Module) -> dict[str, float]:
    """The sampler's keywords whose defaults are plain numbers, or names for them."""
    constants = {
        statement.targets[0].id: statement.value
        for statement in module.body
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name)
    }
    entries = {each.name: each for each in _entries(module) if _is_callable_so(each)}
    classes = [each for each in entries.values() if isinstance(each, ast.ClassDef)]
    chosen = entries.get("step") or (classes[-1] if classes else entries.get("sample"))
    found = {}
    for name, default in _defaults(chosen) if chosen else ():
        default = constants.get(default.id, default) if isinstance(default, ast.Name) else default
        try:
            value = ast.literal_eval(default)
            if type(value) in (int, float) and math.isfinite(value):
                found[name] = value
        except (ValueError, TypeError, OverflowError):
            continue
    return {name: value for name, value in found.items() if name not in _given(chosen)}


def demonstrations(module: ast.Module) -> set[ast.stmt]:
    """Top-level statements that run the sampler, and that it does not need.
    They can take minutes, and leave it adapted to some other target."""
    definitions = [each for each in module.body if isinstance(each, _Definition)]
    running = {*ENTRIES, *(each.name for each in _entries(module))}
    needed = set(running)
    for _ in definitions:
        for each in definitions:
            reads = _names(each, ast.Load) - _names(each, ast.Store) - _arguments(each)
            running |= {each.name} if reads & running else set()
            needed |= reads if each.name in needed else set()

    def is_needed(statement: ast.stmt) -> bool:
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            return bool(_names(statement, ast.Store) & needed)
        return any(isinstance(node, _Definition) for node in ast.walk(statement))

    return {it for it in module.body if _names(it, ast.Load) & running and not is_needed(it)}


def _names(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {it.id for it in ast.walk(node) if isinstance(it, ast.Name) and isinstance(it.ctx, use)}


def _arguments(node: ast.AST) -> set[str]:
    return {it.arg for it in ast.walk(node) if isinstance(it, ast.arg)}


def _entries(module: ast.Module) -> Iterator[_Definition]:
    classes = set[str]()
    for each in module.body:
        if isinstance(each, ast.FunctionDef) and each.name in ENTRIES:
            yield each
        elif isinstance(each, ast.ClassDef):
            inherits = any(_names(base, ast.Load) & classes for base in each.bases)
            if inherits or any(getattr(part, "name", "") == "step" for part in each.body):
                classes.add(each.name)
                yield each


def _given(entry: _Definition | None) -> list[str]:
    """The arguments that Leapscope gives it."""
    if not isinstance(entry, ast.FunctionDef):
        return []
    return [each.arg for each in entry.args.args[: 4 if entry.name == "sample" else 3]]


def _is_callable_so(entry: _Definition) -> bool:
    if isinstance(entry, ast.ClassDef):
        return True
    return len(entry.args.args) - len(entry.args.defaults) <= len(_given(entry))


def _defaults(entry: _Definition) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(entry, ast.FunctionDef):
        given = entry.args
        pairs = [
            *zip(given.args[len(given.args) - len(given.defaults) :], given.defaults, strict=False),
            *zip(given.kwonlyargs, given.kw_defaults, strict=True),
        ]
        yield from ((name.arg, default) for name, default in pairs if default)
        return
    for part in entry.body:
        if isinstance(part, ast.FunctionDef) and part.name in ("__init__", "step"):
            yield from _defaults(part)
        elif entry.decorator_list and isinstance(part, ast.AnnAssign) and part.value:  # a dataclass
            yield ast.unparse(part.target), part.value
