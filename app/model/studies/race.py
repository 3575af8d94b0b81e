"""A race's standings in words."""

import math
from typing import TYPE_CHECKING

from app.model.studies.catalogue import Cells, sentence
from samplers.formatting import compact, figure
from sim.spec import RunSpec
from sim.studies.names import short_name

if TYPE_CHECKING:
    from sim.studies.race import Lap, Standing

HEADER = ("Lane", "Warning", "Draws", "Accept.", "ESS", "ESS/s", "Error")


def lane_name(spec: RunSpec) -> str:
    is_plain = spec.adapts or spec.envelope_scale == 1
    tuning = spec.tuning_label.removeprefix("envelope, ")
    return sentence(short_name(spec)) + f", {tuning}" * (not is_plain)


def cells(glyph: str, standing: "Standing") -> Cells:
    return (
        f"{glyph} {sentence(short_name(standing.spec))}",
        standing.remark,
        figure(standing.draws),
        figure(standing.acceptance) + "*" * bool(standing.spec.max_depth),
        compact(standing.ess or math.nan),
        compact(standing.ess_per_s or math.nan),
        figure(standing.quantile_error, 2),
    )


def summary(lap: "Lap") -> str:
    caution = "That is one seed; Compare ranks over many."
    if any(each.spec.max_depth for each in lap):
        caution += " * NUTS's acceptance is a mean along the path, not a rate of moves."
    fit = [each for each in lap if each.is_fit]
    if not fit:
        return f"No lane gave draws that can be trusted. {caution}"
    fastest = max(fit, key=lambda each: each.ess_per_s)
    text = f"The highest ESS/s: {lane_name(fastest.spec)}, with {compact(fastest.ess_per_s)}. "
    closest = min(fit, key=lambda each: each.quantile_error)
    if not math.isnan(closest.quantile_error):
        text += (
            f"Closest to the truth: {lane_name(closest.spec)}, whose shares of draws below the "
            f"true quantiles are out by {figure(closest.quantile_error, 2)}. "
        )
    return text + caution
