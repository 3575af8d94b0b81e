"""Learns the map. Given the rest, an effect with the prior N(m, s²) is near normal, with the
precision λ = a + k/s²: the data's, and the prior's. Its gradient is then linear in it and in m, so
a few gradients at two values of s give every number, however little of the funnel has been seen.

A non-centred array is first centred, and then treated like any other. Large arrays go first: seen
through their layer, their parents' conditional has them integrated out.
"""

import numpy as np

from samplers.core.records import Array, Density
from samplers.dynamics.straightening.blocks import straighten_blocks
from samplers.dynamics.straightening.conditional import centring, conditional
from samplers.dynamics.straightening.forms import Form, find_forms, seen_again
from samplers.dynamics.straightening.map import Straightening
from samplers.dynamics.straightening.probes import (
    FEWEST_MEMBERS,
    OPAQUE,
    SHORT_SIDE,
    Prober,
    arrays_in,
    find_scales,
)
from samplers.dynamics.straightening.skew import skew_layer
from samplers.dynamics.straightening.view import View

_MOST_ARRAYS = 12


@np.errstate(all="ignore")
def fit_map(
    prober: Prober, model: Density, names: tuple[str, ...], points: Array, skews: bool = True
) -> Straightening | None:
    """From some draws, however poorly they have mixed. None if no array has a scale."""
    view, arrays = View(prober, model, points, Straightening()), arrays_in(names)
    if len(names) < 2 or not (view.sds > 0).all():
        return None
    scales = find_scales(prober, model, view.base, view.sds, arrays)
    # A correlation matrix's coordinates, for one, bend the density and are no effect or its scale.
    opaque = (it for it in arrays if len(it) < SHORT_SIDE and names[it[0]].startswith(OPAQUE))
    left_out = {int(at) for each in opaque for at in each if "[" in names[at]}
    scales = [each for each in scales if each not in left_out]
    forms: list[Form] = []
    for array in arrays[: _MOST_ARRAYS if scales else 0]:
        if len(array) >= min(FEWEST_MEMBERS, len(names)) and array[0] not in left_out:
            view, found = find_forms(view, array, scales)
            forms += found
    view, forms = straighten_blocks(view, forms, names, scales)
    for form in forms:
        if not form.is_centred:
            view = view.through(centring(form, view.base[form.scale]))
    for form in forms:
        form = seen_again(view, form, scales) if view.map.hierarchies else form
        if made := conditional(view, form, arrays, scales):
            view = view.through(*made)
    if not (view.map.hierarchies and np.isfinite(view.points).all()):
        return None
    skew = skews and skew_layer(view, {each.scale for each in view.map.hierarchies})
    return view.map.then(skew) if skew else view.map
