"""A gradient that the user supplied, and that disagrees with differences of their density."""

import numpy as np

from samplers.core.records import Array
from samplers.formatting import figure, listed
from sim.findings.case import Case
from sim.findings.finding import Finding, Slopes
from sim.findings.geometry import Geometry
from sim.findings.words import sentences

_STEPS = 10.0 ** -np.arange(
    2, 8
)  # from where truncation spoils a difference to where rounding does
_TOLERANCE = 0.01  # of the slope; two steps that settle agree ten times better
_ROUNDING = 1e-14  # of a log density
_POINTS, _MOST_ROWS = 24, 3  # tried along a random direction; and then coordinate by coordinate
_FEW_DIMENSIONS = 4  # up to which every coordinate is tried at every point
_FEWEST_FAILS = 2  # points, since one may lie on a kink


def find(case: Case, geometry: Geometry | None) -> Finding | None:
    if not (geometry and geometry.has_gradient):
        return None
    target = geometry.target
    if not target.source or target.source.language != "python" or target.gradient_notice:
        return None
    points = geometry.anywhere(_POINTS)
    slopes = geometry.gradients(points)
    usable = np.isfinite(slopes).all(axis=1)
    points, slopes = points[usable], slopes[usable]
    if not len(points):
        return None
    usual = np.median(np.abs(slopes), axis=0)

    def compare(row: int, direction: Array) -> tuple[bool, float]:
        """Wrong only if two step lengths agree with each other, and none with the gradient."""
        case.progress.check()
        offsets = np.outer(_STEPS, direction)
        above, below = target.log_values(points[row] + np.array([offsets, -offsets]))
        found, claimed = (above - below) / (2 * _STEPS), slopes[row] @ direction
        allowed = _TOLERANCE * (np.abs(found) + np.linalg.norm(usual * direction))
        noise = _ROUNDING * np.abs(above) / _STEPS
        gaps = np.nan_to_num(np.abs(np.diff(found)) + noise[1:] - allowed[1:] / 10, nan=np.inf)
        is_settled = gaps[:3].min() <= 0 or (gaps.min() <= 0 and found[gaps.argmin()] != 0)
        agrees = (np.abs(found - claimed) <= allowed)[np.isfinite(found)].any()
        return bool(is_settled and not agrees), float(found[gaps.argmin()])

    def along(row: int, coordinate: int) -> tuple[bool, float]:
        direction = np.zeros(target.dim)
        direction[coordinate] = size = max(abs(points[row, coordinate]), 1.0)
        is_wrong, found = compare(row, direction)
        return is_wrong, found / size

    rows = list(range(len(points)))
    if target.dim > _FEW_DIMENSIONS:  # one random direction shows whether any coordinate is wrong
        sizes = 1 / np.where(usual > 0, usual, 1.0)
        directions = sizes * geometry.rng.normal(size=points.shape)
        rows = [row for row in rows if compare(row, directions[row])[0]][:_MOST_ROWS]
    tried = np.array([[along(row, at)[0] for at in range(target.dim)] for row in rows], bool)
    counts = tried.reshape(len(rows), target.dim).sum(axis=0)
    wrong = [
        at for at in np.argsort(-counts, kind="stable").tolist() if counts[at] >= _FEWEST_FAILS
    ]
    if not wrong:
        return None

    names, first = [geometry.owners[at] for at in wrong], wrong[0]
    fails, found = np.array([along(row, first) for row in range(len(points))]).T
    shown, label = int(fails.argmax()), target.sampled_parameters[first]
    evidence = (
        f"The gradient for {names[0]} disagrees with differences of the log density at "
        f"{fails.sum():.0f} of {len(points)} points. At one, the slope in {label} is "
        f"{figure(float(slopes[shown, first]))} by the gradient and {figure(float(found[shown]))} "
        "by differences."
    )
    return Finding(
        "gradient",
        "problem",
        f"A wrong gradient for {listed(names)}",
        tuple(names),
        sentences(evidence, case.symptoms(names)),
        f"Correct the gradient's entry for {listed(names)}, or the density if that is what is "
        "wrong. Without a gradient function, Leapscope takes differences.",
        Slopes(label, tuple(slopes[:, first].tolist()), tuple(found.tolist())),
    )
