"""Each free variable of a PyMC model, as its author might have declared it. The family and its
arguments come from the model's graph. A file adds the line, and the words for what the graph
cannot name."""

import ast
import json
import keyword
import math
import re
from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pymc
from pytensor.tensor.random.op import RandomVariable

from sim.findings.cures.maps.idioms.idiom import atom, number
from sim.findings.cures.maps.space import Limits
from sim.findings.cures.text.code import Unfit

if TYPE_CHECKING:
    from pymc import Model
    from pytensor.tensor import TensorVariable as Variable

AS_IT_WAS = "..."  # an argument that cannot be put in words
_MOST_NUMBERS = 20
# Each operator's parameters under the distribution's own keywords; "" is for one that is fixed.
_KEYWORDS = {
    **dict.fromkeys(("Normal", "LogNormal"), ("mu", "sigma")),
    **dict.fromkeys(("Cauchy", "Beta", "InverseGamma"), ("alpha", "beta")),
    **dict.fromkeys(("Flat", "HalfFlat"), ()),
    "StudentT": ("nu", "mu", "sigma"),
    "Laplace": ("mu", "b"),
    "Logistic": ("mu", "s"),
    "HalfNormal": ("", "sigma"),
    "HalfCauchy": ("beta",),
    "Exponential": ("scale",),
    "Uniform": ("lower", "upper"),
    "Gamma": ("alpha", "1/beta"),
    "ZeroSumNormal": ("sigma", ""),
}
_RENAMED = {"InvGamma": "InverseGamma"}
_NOT_THE_PRIOR = {"name", "dims", "shape", "size", "initval", "transform", "default_transform"}
_OPERATORS = {"Add": " + ", "Sub": " - ", "Mul": " * ", "TrueDiv": " / ", "Pow": " ** "}
_FUNCTIONS = {"Exp": "exp", "Log": "log", "Sqrt": "sqrt", "Abs": "abs", "Sign": "sign"}
Prior = tuple[str, dict[str, str]]  # a family and its arguments


class Declared(NamedTuple):
    word: str  # that the author's code knows it by
    family: str  # such as "Normal"; empty if it is not known
    arguments: dict[str, str]  # by keyword; one under "" is written as it is
    shape: tuple[int, ...]
    size: str  # its `dims=` or `shape=`, if it needs one
    line: int | None = None
    # `pm.logp` of a distribution that is derived from others copies its parents, and is then wrong.
    has_logp: bool = True
    walk: tuple[Prior, ...] = ()  # of a random walk's first value, and of its steps

    @property
    def listed(self) -> list[str]:
        return [f"{key}={value}" if key else value for key, value in self.arguments.items()]

    @property
    def limits(self) -> Limits | None:
        """Those of a uniform between two numbers."""
        try:
            low, high = (float(self.arguments[each]) for each in ("lower", "upper"))
        except (KeyError, ValueError):
            return None
        return (low, high) if self.family == "Uniform" else None


class _Call(NamedTuple):
    word: str
    call: ast.Call


def quoted(name: str) -> str:
    """A nested model adds its own name to a variable's."""
    return json.dumps(name.rpartition("::")[2], ensure_ascii=False)


def word_for(name: str) -> str:
    word = re.sub(r"\W", "_", name.rpartition("::")[2])
    return word if word.isidentifier() and not keyword.iskeyword(word) else f"v_{word}"


def declarations(
    model: "Model", text: str, shapes: dict[str, tuple[int, ...]]
) -> dict[str, Declared]:
    calls = _calls(text)
    words = {
        name: calls[name].word if name in calls else word_for(name) for name in model.named_vars
    }
    found = {}
    for each in model.free_RVs:
        name, call = each.name, calls[each.name].call if each.name in calls else None
        size = f"shape={shapes[name] if len(shapes[name]) > 1 else sum(shapes[name])}"
        if dims := model.named_vars_to_dims.get(name):
            size = f"dims={_dims(dims)}" + (f", {size}" if None in dims else "")
        prior = _prior(each, words, call)
        line = call.lineno if call else None
        found[name] = Declared(
            words[name], *prior, shapes[name], size if shapes[name] else "", line
        )
        op = each.owner.op
        is_walk = type(op).__name__ == "RandomWalkRV" and op.ndim_supp == 1
        found[name] = found[name]._replace(
            has_logp=isinstance(op, RandomVariable) or bool(_prior(each, words, None)[0]),
            walk=tuple(_prior(it, words, None) for it in each.owner.inputs[:2] if is_walk),
        )
    return found


def _dims(dims: tuple[str | None, ...]) -> str:
    names = [json.dumps(it, ensure_ascii=False) if it else "None" for it in dims]
    return names[0] if len(names) == 1 else f"({', '.join(names)})"


def _calls(text: str) -> dict[str, _Call]:
    """`word = pm.Family("name", ...)`, for each name that only one such statement has."""
    found = defaultdict(list)
    for node in ast.walk(ast.parse(text)):
        match node:
            case ast.Assign([ast.Name(word)], ast.Call(_, [ast.Constant(str(name)), *_]) as call):
                found[name].append(_Call(word, call))
    return {name: each[0] for name, each in found.items() if len(each) == 1}


def _prior(variable: "Variable", words: dict[str, str], call: ast.Call | None) -> Prior:
    op = variable.owner.op
    family = type(op).__name__.removesuffix("RV")
    family = _RENAMED.get(family, family)
    arguments = {"": AS_IT_WAS}
    if family in _KEYWORDS and not op.ndim_supp > 1:
        pairs = zip(_KEYWORDS[family], op.dist_params(variable.owner), strict=True)
        arguments = dict(_argument(key, value, words) for key, value in pairs if key)
    else:
        family = ""
    called = ast.unparse(call.func).rpartition(".")[2] if call else ""
    if call is None or AS_IT_WAS not in arguments.values() or not _is_distribution(called):
        return family, arguments
    own = {it.arg: ast.unparse(it.value) for it in call.keywords if it.arg not in _NOT_THE_PRIOR}
    placed = [ast.unparse(each) for each in call.args[1:]]
    if called == family and family in ("Normal", "LogNormal"):
        own |= dict(zip(_KEYWORDS[family], placed, strict=False))
    if called == family:
        named = {key: own.get(key, it) if it == AS_IT_WAS else it for key, it in arguments.items()}
        if AS_IT_WAS not in named.values():
            return family, named
    listing = [*placed, *(ast.unparse(it) for it in call.keywords if it.arg not in _NOT_THE_PRIOR)]
    return called, {"": ", ".join(listing)}


def _is_distribution(name: str) -> bool:
    return hasattr(getattr(pymc, name, None), "dist")


def _argument(key: str, value: "Variable", words: dict[str, str]) -> tuple[str, str]:
    try:
        code = _code(value, words)
    except Unfit:
        return key.removeprefix("1/"), AS_IT_WAS
    if key == "scale" and code.startswith("1 / ") and atom(code[4:]) == code[4:]:
        return "lam", code[4:]
    if key.startswith("1/"):
        is_inverse = code.startswith("1 / ") and atom(code[4:]) == code[4:]
        return key[2:], code[4:] if is_inverse else f"1 / {atom(code)}"
    return key, code


def _code(value: "Variable", words: dict[str, str]) -> str:
    """Arithmetic on named variables and a few numbers."""
    if value.name in words:
        return words[value.name]
    if value.owner is None:
        return _constant(getattr(value, "data", None))
    op, inputs = value.owner.op, value.owner.inputs
    kind = type(getattr(op, "scalar_op", op)).__name__
    if kind == "Cast" or (kind == "DimShuffle" and op.is_left_expand_dims):
        return _code(inputs[0], words)
    is_picked = kind in ("AdvancedSubtensor", "AdvancedSubtensor1") and len(inputs) == 2
    if is_picked and value.ndim == inputs[0].ndim == 1:
        return f"{atom(_code(inputs[0], words))}[{_code(inputs[1], words)}]"
    if type(op).__name__ != "Elemwise":
        raise Unfit
    parts = [_code(each, words) for each in inputs]
    if kind in _OPERATORS:
        return _OPERATORS[kind].join(map(atom, parts))
    if kind in _FUNCTIONS:
        return f"pm.math.{_FUNCTIONS[kind]}({parts[0]})"
    if kind in ("Reciprocal", "Neg"):
        return {"Reciprocal": "1 / ", "Neg": "-"}[kind] + atom(parts[0])
    raise Unfit


def _constant(data: object) -> str:
    values = np.asarray(data)
    if values.dtype.kind not in "fiu" or not values.size or not np.isfinite(values).all():
        raise Unfit
    if (values == values.flat[0]).all() and (values.size == 1 or values.dtype.kind == "f"):
        return number(float(values.flat[0]))
    if values.size > _MOST_NUMBERS or math.prod(values.shape[:-1]) > 1:
        raise Unfit
    return f"np.array([{', '.join(number(float(each)) for each in values.flat)}])"
