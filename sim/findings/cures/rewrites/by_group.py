"""Centre each group as far as its own data warrant.

With a prior N(m, s²) and data of precision a about y, an effect's conditional has the precision
a + 1/s² and the mean (a y + m/s²) over that. It is sampled as a standard score in that normal.
"""

import numpy as np

from samplers.core.records import Array
from sim.findings.cures.rewrites.noncentre import JACOBIAN, Noncentring, in_order
from sim.findings.cures.rewrites.sites import Site
from sim.findings.cures.survey import Survey
from sim.findings.cures.text.code import Unfit, listed_numbers, plus, rounded, times
from sim.findings.cures.text.draft import Draft
from sim.findings.cures.text.edits import Edits
from sim.findings.cures.text.slices import sliced
from sim.models.stan.runtime import Generator

_MOST_GROUPS = 400  # since each has two numbers written into the program
_DRAWS = 12
_INFORMED = 0.5  # a group's data over its prior, in precision; below it, non-centring does as well


def written(whole: Noncentring, survey: Survey) -> Draft:
    draft, shadow, name, raw = whole.draft, whole.shadow, whole.name, whole.raw
    sites = whole.sites(by_element=True)
    if len(shape := draft.shape(name)) != 1 or not draft.is_free(name):
        raise Unfit
    if survey.columns(name).size > _MOST_GROUPS or any(it.is_recursive for it in sites):
        raise Unfit
    precisions, estimates = _what_the_data_say(whole, sites, survey)
    told, at = draft.fresh(f"{name}_precision"), draft.fresh(f"{name}_estimate")
    edits, settings, adjustments = Edits(draft), {}, {}
    widths = 0.05 / np.sqrt(np.maximum(precisions, 1e-300))
    rough = listed_numbers(rounded(each, each / 10) for each in precisions)
    edits.append(
        "transformed data",
        f"// Roughly what each group's data say of {name}. Any values keep the posterior.\n"
        f"vector[{shape[0]}] {told} = {rough};\n"
        f"vector[{shape[0]}] {at} = {listed_numbers(map(rounded, estimates, widths))};",
    )
    for site in sites:
        own, prior = site.part.renamed, f"inv_square({site.scale})"
        total = f"{own(told)} + {prior}"
        pulled = plus(f"{own(told)} * {own(at)}", times(site.location, prior))
        pulled = pulled.removesuffix(f" + 0 * {prior}")
        value = f"{times(pulled, total, '/')}\n    + {own(raw)} / sqrt({total})"
        settings[site] = site.around(f"{site.part} = {value};")
        adjustments[site.density.statement] = site.around(f"target += -0.5 * log({total});")
    declared = f"{draft.type_text(draft.parameters[name].type)} {raw};"
    edits.derive({name: [declared]}, f"{name} = {raw};\n{in_order(shadow, settings)}")
    edits.append("model", f"{JACOBIAN.format(raw)}\n{sliced(shadow, adjustments)}")
    return edits.done()


def _what_the_data_say(
    whole: Noncentring, sites: list[Site], survey: Survey
) -> tuple[Array, Array]:
    """From the gradient and the curvature, less the prior's share of each."""
    places, points = survey.coordinates(whole.name), survey.points
    locations, scales = _priors(whole, sites, points)
    chosen = np.argsort(-np.nanmedian(scales, axis=1))[: len(points) // 2]
    chosen = chosen[:: max(1, len(chosen) // _DRAWS)]  # in the neck, the prior swamps the data
    axes, priors = np.eye(points.shape[1])[places], np.nan_to_num(scales[chosen] ** -2.0)
    curvatures = [
        [survey.curvature(point, axis)[at] for at, axis in zip(places, axes, strict=True)]
        for point in points[chosen]
    ]
    precisions = np.nanmedian(curvatures - priors, axis=0)
    shares = precisions / np.median(priors, axis=0)
    if not (shares[np.isfinite(shares)] > _INFORMED).any():
        raise Unfit
    precisions = np.where(shares > 1e-3, precisions, 0.0)
    values = points[chosen][:, places]
    pulls = survey.gradients[chosen][:, places] + np.nan_to_num(values - locations[chosen]) * priors
    estimates = np.nanmedian(values + pulls / precisions, axis=0)
    return precisions, np.where(precisions > 0, estimates, 0.0)


def _priors(whole: Noncentring, sites: list[Site], points: Array) -> list[Array]:
    """Each element's location and scale at the points, as the runtime works them out."""
    draft, edits = whole.draft, Edits(whole.draft)
    names = draft.fresh("probe_location"), draft.fresh("probe_scale")
    codes = {
        site.density.statement: site.around(
            f"{site.part.renamed(names[0])} = {site.location};\n"
            f"{site.part.renamed(names[1])} = {site.scale};"
        )
        for site in sites
    }
    declared = "".join(f"vector[{draft.shape(whole.name)[0]}] {name};\n" for name in names)
    edits.append("transformed parameters", declared + sliced(whole.shadow, codes))
    program = edits.done().program
    values = program.constrain(points, Generator(0))[0]
    return [values[:, [it.startswith(f"{name}.") for it in program.names]] for name in names]
