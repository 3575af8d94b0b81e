"""What release 1.0 can read. A scene that needs no more than this is written as version 1."""

from typing import Any

from app.scenes.dock_lists import from_lists, panels_in
from app.scenes.format import Scene
from samplers.errors import InputError

_RUN = (
    "target formula dim envelope_sd temperature prior_variance gradient sampler step_size steps "
    "max_depth warmup adapt metric target_acceptance envelope_scale skip_metropolis euler chains "
    "seed start"
)
_FIELDS = {
    "": "version run position pace view pins layout draws_hash",
    "run": _RUN,
    "position": "reached chain iteration event phase stepping",
    "view": "pair layer limits follow_path show_warmup split_steps",
    "layout": "preset docks front floating",
}
_NAMES = {
    "target": "robot arm normal correlated mixture banana donut funnel funnel-noncentred formula",
    "sampler": "rejection mh hmc nuts-slice nuts",
    "metric": "unit diagonal dense",
    "gradient": "exact forward-difference",
}
_PRESETS = "overview teach diagnose robot"
_PANELS = (
    "settings lesson density step tree robot trace autocorrelation ess rank energy warmup truth "
    "metrics warnings"
)
_DIMS, _DEEPEST = range(2, 1001), 12


def as_version_1(scene: Scene) -> dict[str, Any] | None:
    """Its values without the newer fields, if those are at their defaults and all else is old."""
    values = _known(scene.model_dump(mode="json", exclude_none=True), "")
    values |= {name: _known(values[name], name) for name in _FIELDS if name} | {"version": 1}
    run, layout = values["run"], values["layout"]
    panels = [*layout["front"], *layout["floating"]]
    panels += panels_in(from_lists(layout["docks"])) if "docks" in layout else []
    is_old = (
        all(run[name] in names.split() for name, names in _NAMES.items() if name in run)
        and layout.get("preset", "overview") in _PRESETS.split()
        and set(panels) <= set(_PANELS.split())
        and ("dim" not in run or (run["target"] == "normal" and run["dim"] in _DIMS))
        and run.get("max_depth", 1) <= _DEEPEST
        and _is_in_x_and_y(run.get("formula", "y"))
    )
    try:
        is_whole = is_old and Scene.of(**values | {"version": scene.version}) == scene
    except InputError:
        return None
    return values if is_whole else None


def _known(values: dict[str, Any], part: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in _FIELDS[part].split()}


def _is_in_x_and_y(formula: str) -> bool:
    """No function that 1.0 knows has a y in its name."""
    return "y" in formula.lower()
