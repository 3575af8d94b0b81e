"""A PyMC model as a target, through PyMC's own compiled functions. Imported only for one."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from samplers.core.records import Array
from sim.coordinates import Axis
from sim.models import pointer
from sim.models.callback import Callbacks, blame
from sim.models.errors import ModelError, check_size
from sim.models.source import Source
from sim.targets.target import PointFunction, Target, Transform

if TYPE_CHECKING:
    from pymc import Model
    from pytensor.tensor import TensorVariable as Variable

_LABELS = {"log": "log", "logodds": "logit", "interval": "scaled logit"}
_LIMITS = {"log": (0.0, np.inf), "logodds": (0.0, 1.0), "simplex": (0.0, 1.0)}


def build(source: Source, model: "Model") -> Target:
    if discrete := [each.name for each in model.discrete_value_vars]:
        cause = f"{', '.join(discrete)} is discrete, and these samplers need continuous parameters"
        raise ModelError(f"{cause}: sum it out of the model", source.file)
    try:
        return _build(source, model)
    except Exception as error:
        raise blame(error, source.file) from error


def _build(source: Source, model: "Model") -> Target:
    free, inputs = model.free_RVs, [model.rvs_to_values[each] for each in model.free_RVs]
    initial = model.initial_point(random_seed=0) if free else {}
    free_shapes = [initial[each.name].shape for each in inputs]
    dim = sum(initial[each.name].size for each in inputs)
    check_size(dim, source.file)

    shown = [*free, *model.deterministics]
    report = _compiled(model, model.replace_rvs_by_values(shown), inputs, free_shapes)
    first = np.concatenate([initial[each.name].ravel() for each in inputs])
    shapes = [np.shape(each) for each in report(first)]
    names = [_elements(each.name, shape) for each, shape in zip(shown, shapes, strict=True)]
    value = _compiled(model, [model.logp()], inputs, free_shapes)
    both = _compiled(model, [model.logp(), model.dlogp(free)], inputs, free_shapes)
    callbacks = Callbacks(lambda point: value(point)[0], both, dim, source.file)

    sampled: list[str] = []
    coordinates: list[range] = []
    bounds: list[tuple[float, float]] = []
    for each, shape, own in zip(free, free_shapes, names, strict=False):
        transform, start = model.rvs_to_transforms[each], len(sampled)
        kind = getattr(transform, "name", "")
        label = _LABELS.get(kind, "unconstrained") + " " if transform else ""
        if kind == "interval" and any(end is None for end in transform.args_fn(*each.owner.inputs)):
            label = "unconstrained "
        sampled += [label + name for name in _elements(each.name, shape)]
        if kind in _LABELS or not transform:
            coordinates += [range(at, at + 1) for at in range(start, len(sampled))]
        else:
            coordinates += [range(start, len(sampled))] * len(own)
        unknown = (np.nan, np.nan) if transform else (-np.inf, np.inf)
        bounds += [_LIMITS.get(kind, unknown)] * len(own)

    to_sampled = _compiled(model, [_forward(model, x) for x in free], free, shapes[: len(free)])
    reported = tuple(name for own in names for name in own)
    transform = Transform(
        _by_rows(report, len(reported)), _by_rows(to_sampled, dim), tuple(sampled)
    )
    return Target(
        parameters=reported,
        log_value=pointer.log_value,
        log_density=pointer.log_density,
        params=callbacks.params(),
        start=transform.to_reported(first),
        vectorised=callbacks.values,
        transform=transform,
        source=source,
        pymc_model=model,
        coordinates=tuple(coordinates),
        bounds=np.array(bounds),
        axes={
            name: [_axis(model, dim) for dim in dims]
            for name, dims in model.named_vars_to_dims.items()
        },
        find_fault=callbacks.find_fault,
    )


def _axis(model: "Model", dim: str | None) -> Axis:
    return Axis.of(dim or "", model.coords.get(dim) or ())


def _forward(model: "Model", variable: "Variable") -> "Variable":
    transform = model.rvs_to_transforms[variable]
    return transform.forward(variable, *variable.owner.inputs) if transform else variable


def _elements(name: str, shape: tuple[int, ...]) -> list[str]:
    """Counted from 1, as in every other table."""
    indices = (",".join(str(i + 1) for i in at) for at in np.ndindex(shape))
    return [f"{name}[{each}]" for each in indices] if shape else [name]


def _compiled(
    model: "Model",
    outputs: list["Variable"],
    inputs: list["Variable"],
    shapes: list[tuple[int, ...]],
) -> Callable[[Array], Any]:
    """A function of one flat point, compiled on first use."""
    ends = np.cumsum([0, *(np.prod(shape, dtype=int) for shape in shapes)]).tolist()
    parts = list(zip(map(slice, ends, ends[1:]), shapes, inputs, strict=False))
    functions: list[Any] = []
    lock = threading.Lock()

    def call(point: Array) -> Any:
        with lock:
            if not functions:
                options = {"inputs": inputs, "point_fn": False, "on_unused_input": "ignore"}
                functions.append(model.compile_fn(outputs, **options))
                functions[0].trust_input = True
            values = (point[part].reshape(shape).astype(x.dtype) for part, shape, x in parts)
            return functions[0](*values)

    return call


def _by_rows(function: Callable[[Array], Any], width: int) -> PointFunction:
    def apply(points: Array) -> Array:
        rows = np.asarray(points, dtype=float).reshape(-1, np.shape(points)[-1])
        out = np.empty((len(rows), width))
        with np.errstate(all="ignore"):
            for at, row in enumerate(rows):
                out[at] = np.concatenate(function(row), axis=None)
        return out.reshape(*np.shape(points)[:-1], width)

    return apply
