"""`improper`: neither the data nor a prior holds a parameter. Its cure is a weak prior on the
data's scale, which changes the model."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial

import numpy as np

from samplers.core.records import Array
from samplers.formatting import listed
from sim.findings.cures.change import Change
from sim.findings.cures.rewrites import Rewrite
from sim.findings.cures.rewrites.predictors import Predictor, predictors
from sim.findings.cures.shape import never_falls
from sim.findings.cures.survey import Survey
from sim.findings.cures.text.code import Unfit, rounded
from sim.findings.cures.text.densities import densities, inlined
from sim.findings.cures.text.draft import ELEMENTWISE, Draft
from sim.findings.cures.text.edits import Edits
from sim.findings.cures.text.elements import over_elements

_WEAK = 2.5  # sds of the outcome for an sd of the predictor, as in Gelman et al. (2008)
_ADRIFT = 8.0  # such priors' widths, which no draw of a held parameter passes often
_WILD = 20.0  # the 99% point of its size over the median; a normal gives 4, and a Cauchy 64
_LEVELLED = 1.0  # nats below its height, where a likelihood counts as having levelled off
_ON_DATA_SCALE = {"normal", "student_t", "cauchy", "double_exponential", "normal_id_glm"}
_ON_DATA_SCALE |= {"logistic", "skew_normal", "multi_normal", "multi_normal_cholesky"}
_SEPARABLE = ("bernoulli", "binomial", "categorical", "ordered", "poisson", "neg_binomial")
# The argument whose growth only takes a distribution to its limit.
_LIMITING = {
    "student_t": 0,
    "neg_binomial_2": 1,
    "neg_binomial_2_log": 1,
    "neg_binomial_2_log_glm": 3,
}
_NEVER_FALLS = "As far as it was followed, the density never falls: the posterior is improper."
_FAR_OUT = "The draws go far beyond the data's scale."


def suspect(draft: Draft, survey: Survey) -> Iterator[Rewrite]:
    """Those along which the density is seen never to fall; or else those that have no prior, and
    whose draws range over orders of magnitude."""
    holds = _Holds(draft, survey)
    if loose := holds.unheld():
        yield holds.rewrite(loose, _NEVER_FALLS, is_proven=True)
    elif loose := [name for name in holds.bare if holds.is_adrift(name) and holds.is_wild(name)]:
        yield holds.rewrite(loose, _FAR_OUT, is_proven=True)


def suspect_further(draft: Draft, survey: Survey) -> Iterator[Rewrite]:
    """Separation under a prior that is proper, but too vague to matter."""
    holds = _Holds(draft, survey)
    loose = [name for name in holds.open if not draft.bounds(name) and holds.is_adrift(name)]
    if holds.separating(loose):
        yield holds.rewrite(loose, _FAR_OUT, is_proven=False)


class _Holds:
    def __init__(self, draft: Draft, survey: Survey) -> None:
        self.draft, self.survey, self.shadow = draft, survey, inlined(draft).draft
        self.densities = list(densities(self.shadow))
        self.open = [
            name
            for name, each in draft.parameters.items()
            if survey.has(name) and len(draft.bounds(name)) < 2
            if each.type.kind in (*ELEMENTWISE, "ordered", "positive_ordered")
        ]
        given = self.shadow.moved_by(*(each.left for each in self.densities))
        self.bare = [name for name in self.open if name not in given]

    def is_wild(self, name: str) -> bool:
        low, middle, high = np.quantile(np.abs(self.survey.values(name)), [0.05, 0.5, 0.99], axis=0)
        return bool((high > _WILD * middle).any() or (low > 1e4 * self._width(name)).any())

    def separating(self, loose: list[str]) -> list[str]:
        """The predictors of those that are coefficients, if the outcomes are counts or classes."""
        is_discrete = any(each.distribution.startswith(_SEPARABLE) for each in self.densities)
        return [it.label for it in self._predictors if is_discrete and it.coefficient.root in loose]

    def unheld(self) -> list[str]:
        survey, loose = self.survey, set()
        start = survey.points[np.argmin(np.abs(survey.points).max(axis=1))]
        for name in self.open:
            places = survey.coordinates(name).ravel()
            ways = (side * np.eye(1, len(start), int(at))[0] for at in places for side in (-1, 1))
            if any(never_falls(survey, start, way, bool(self.draft.bounds(name))) for way in ways):
                loose.add(name)
        free = [name for name in self.open if not self.draft.bounds(name) and self.is_adrift(name)]
        for point in survey.points[survey.spaced(5)] if free else ():
            way = np.zeros(len(start))
            places = np.hstack([survey.coordinates(it).ravel() for it in free])
            sizes = np.abs(point[places])
            way[places] = np.where(sizes > 1e-3 * sizes.max(), point[places], 0.0)
            if never_falls(survey, point, way, False):
                loose |= set(free)
        return [name for name in self.open if name in loose]

    def is_adrift(self, name: str) -> bool:
        draws, width = self.survey.values(name), self._width(name)
        is_far = np.quantile(np.abs(draws), 0.9, axis=0) > _ADRIFT * width
        is_vague = np.subtract(*np.quantile(draws, [0.95, 0.05], axis=0)) > _ADRIFT * width / 2
        return bool((is_far & is_vague).any() or np.abs(draws).max() > 1e6 * width.max())

    @cached_property
    def _outcome(self) -> float:
        """The size of the outcomes, unless the model works on a link's scale."""
        sizes = []
        for each in self.densities:
            if each.distribution in _ON_DATA_SCALE and self.shadow.is_data(each.left):
                for name in self.shadow.data_arrays(each.left) & {each.left.root}:
                    with suppress(Unfit):
                        sizes.append(float(np.sqrt(np.mean(self.draft.value_of(name) ** 2))))
        return max(sizes, default=1.0) or 1.0

    @cached_property
    def _predictors(self) -> list[Predictor]:
        return predictors(self.draft)

    def _width(self, name: str) -> Array:
        """Of a weak prior, for each element."""
        reach = sum(
            float(np.max(np.abs(it.means) / np.where(it.sds > 0, it.sds, np.inf)))
            for it in self._predictors
        )
        is_slope = any(each.coefficient.root == name for each in self._predictors)
        base = 1.0 if self.draft.bounds(name) and not is_slope else max(2.0, reach)
        widths = np.full(self.survey.columns(name).shape, base)
        for each in (it for it in self._predictors if it.coefficient.root == name):
            is_indicator = np.isin(each.values, (0, 1)).all(axis=0)
            own = np.where(each.sds > 0, np.where(is_indicator, 1.0, 1 / each.sds), base)
            if each.coefficient.indices:
                widths[int(each.coefficient.indices[0].word) - 1] = own[0]
            else:
                widths = own.reshape(widths.shape)
        return _WEAK * self._outcome * widths

    def _prior(self, name: str) -> str:
        if self._is_limiting(name):
            return "gamma(2, 0.1)"
        widths = self._width(name)
        if self.draft.bounds(name).get("lower") == "0" and self.survey.values(name).min() < 1e-30:
            rate = 2 * _WEAK / widths.max()
            return f"gamma(2, {rounded(rate, rate / 20)})"
        if "lower" in self.draft.bounds(name):
            widths = np.maximum(widths, _WEAK * self._knee(name))
        codes = [rounded(each, each / 20) for each in widths.flat]
        is_even = widths.ndim != 1 or widths.max() < 3 * widths.min()
        listing = f"[{', '.join(codes)}]"
        return f"normal(0, {codes[int(widths.argmax())] if is_even else listing})"

    def _knee(self, name: str) -> float:
        """How large a positive parameter must be to suit the data. A prior must reach that far."""
        survey, logs = self.survey, np.linspace(-5, 20, 101)
        places = survey.coordinates(name).ravel()
        place = places[np.argmax(np.median(survey.points[:, places], axis=0))]
        line = np.tile(survey.points[np.argmin(survey.points[:, place])], (len(logs), 1))
        line[:, place] = logs
        heights = survey.target.log_values(line) - logs
        return float(np.exp(logs[np.argmax(heights >= heights.max() - _LEVELLED)]))

    def _is_limiting(self, name: str) -> bool:
        return any(
            each.distribution in _LIMITING
            and each.arguments[_LIMITING[each.distribution]].root == name
            for each in self.densities
        )

    def rewrite(self, loose: list[str], seen: str, is_proven: bool) -> Rewrite:
        draft, priors = self.draft, {name: self._prior(name) for name in loose}
        used = draft.sources(
            name for it in draft.statements if it.block == "model" for name in it.node.names()
        )
        unused, names = [name for name in loose if name not in used], listed(loose)
        title = f"Nothing holds {names}"
        if unused:
            fault = f"Nothing in the model uses {listed(unused)}, which has no prior either."
        elif telling := self.separating(loose):
            title = f"Separation: nothing holds {names}"
            fault = (
                f"Some outcomes are told perfectly by {listed(telling)} "
                "(separation), so the likelihood keeps rising as the coefficients grow."
            )
        else:
            fault = f"The data do not limit {names}, and no prior does either."
        fault += f" {seen}"
        assumes = " and ".join(f"{name} ~ {prior}" for name, prior in priors.items())
        action, lines = f"give {names} a weak prior", draft.declaring(*loose)
        change = Change("improper", title, tuple(loose), fault, action, lines, assumes, is_proven)
        return Rewrite(change, [partial(_written, draft, priors)])


def _written(draft: Draft, priors: dict[str, str]) -> Draft:
    edits = Edits(draft)
    for name, prior in priors.items():
        shape = draft.shape(name)
        edits.append(
            "model", over_elements(draft, shape[:-1], partial("{0}{2} ~ {1};".format, name, prior))
        )
    return edits.done()
