"""Whether chains that start at true draws stay true.

The chains are independent, and a right transition gives each one's average the true expectation,
however slowly it mixes. So a t-test across chains needs no estimate of autocorrelation.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigvalsh
from scipy.special import ndtri, stdtrit

from samplers.core.records import Array
from samplers.function.examinee import Chains
from sim.grading.exam import Exam
from sim.grading.features import Feature

# The nominal chance that short chains accuse a right sampler, over all of a grading's comparisons.
# It is a twentieth of what is promised, which leaves room for features that are skewed.
FALSE_ALARMS = 5e-5
# Long runs accuse it only if a first set does, at the one level, and a longer set agrees.
SUSPICION, CONFIRMATION = 0.02, 0.002
_UNVISITED = 0.005  # of the mass: a sticky corner so small can go unseen by a few long chains
_UNVISITED_IF_STICKY = 0.05  # the same, once a chain has been seen to stick
_STICKY = 50  # times the mean stay: the longest of a million stays of a tuned walk is about 20
_FADED = 0.5  # of a suspected shift: midway between one that was chance and one that is real
_UNSEEN_EVENTS = 3  # if few chains have moved, their spread understates what one more move does
_PLAINEST = ("mean", "variance", "correlation", "end")  # kinds, as a student would look for them
_NEARLY_WORST = 0.6  # of the worst score: a plainer feature that has so much is named instead
_FAR_MEAN = 0.3  # in sds; its square is then a tenth of the variance
_STILL = 2e-5  # a mean squared jump, in sds, below which a direction is never explored
_SELDOM = 0.002  # a share of moves
_CROSSINGS = 80  # that are to be expected, before none at all is a fault
_MOST_KEPT = 1_000_000  # numbers
_FAR = 1e3  # in sds


class Bias(NamedTuple):
    feature: Feature | None  # None if draws lie outside the support
    words: str
    errors: float  # standard errors from the truth
    is_alone: bool = False  # whether every mean and variance looks right


class Tally:
    """What short chains on one exam have shown so far."""

    def __init__(self, exam: Exam) -> None:
        self.exam, self._features, dim = exam, exam.features, len(exam.names)
        self.steps = self.moves = self._outside = self._rows = self._jumped = 0
        self._starts, self._averages = list[Array](), list[Array]()
        self._drawn = list[Array]()
        self._jumps = np.zeros((dim, dim))  # summed products
        self._travel, self._crossings, self._rise = np.zeros(dim), np.zeros(dim), 0.0

    @property
    def chains(self) -> int:
        return sum(map(len, self._starts))

    @property
    def draws(self) -> Array:
        """Of the later half of the chains, to be pictured."""
        return np.concatenate(self._drawn)

    def add(self, starts: Array, made: Chains) -> None:
        points = np.concatenate([starts[:, None], made.positions], axis=1)
        heights = self.exam.log_values(points)
        features = self._features.of(points, heights) - self._features.means
        self._starts.append(features[:, 0])
        self._averages.append(features[:, 1:].mean(axis=1))
        if sum(each.size for each in self._drawn) < _MOST_KEPT:
            later = made.positions[:, made.positions.shape[1] // 2 :]
            self._drawn.append(later.reshape(-1, starts.shape[1]))
        self._outside += int(np.isinf(heights[:, 1:]).sum())
        self.steps, self.moves = self.steps + made.steps, self.moves + made.moves
        jumps = np.clip(np.diff(points, axis=1) / self._features.scales, -_FAR, _FAR)
        jumps = jumps.reshape(-1, starts.shape[1])
        self._jumps += jumps.T @ jumps
        self._rows, self._jumped = self._rows + len(jumps), self._jumped + jumps.any(axis=1).sum()
        self._travel += np.minimum(np.abs(points[:, -1] - starts) / self._features.scales, 1).sum(0)
        self._crossings += (np.sign(points) * starts[:, None] < 0).sum(axis=(0, 1))
        self._rise = max(self._rise, np.ptp(np.hypot.reduce(np.abs(points), axis=-1), axis=1).max())

    def shifts(self) -> tuple[Array, Array]:
        """Each feature's mean, less the truth's, and the standard error of that. The start's own
        noise is regressed out, which is what lets a sampler with small steps be judged."""
        starts, averages = np.concatenate(self._starts), np.concatenate(self._averages)
        slopes, count, truth = self._slopes(), len(starts), self._features
        rest = averages - slopes * starts
        spread = rest.std(axis=0)
        # The true draws are finite too: both their mean and the starts taken from them are off.
        of_truth = np.abs(1 - slopes) * truth.errors + spread / np.sqrt(truth.ess)
        floor = _UNSEEN_EVENTS * np.maximum(truth.reaches / 3, 1) / count
        return rest.mean(axis=0), np.sqrt(spread**2 / count + of_truth**2 + floor**2)

    def _slopes(self) -> Array:
        """For each feature, the share of a chain's start that is left in its average."""
        starts, averages = np.concatenate(self._starts), np.concatenate(self._averages)
        centred = starts - starts.mean(axis=0)
        return (centred * averages).sum(axis=0) / np.maximum((centred**2).sum(axis=0), 1e-12)

    def scores(self) -> Array:
        shifts, errors = self.shifts()
        return shifts / errors

    def limit(self, looks: int) -> float:
        """In standard errors, if a grading takes that many looks at such tallies."""
        return float(-ndtri(FALSE_ALARMS / (2 * looks * len(self._features.all))))

    def bias(self, limit: float) -> Bias | None:
        """The plainest description of what is past the limit, if anything is."""
        if self._outside:
            share = f"{self._outside:,} of {self._rows:,} draws"
            return Bias(None, f"{share} lie where the density is zero on {self.exam.title}", np.inf)
        scores, every = np.abs(self.scores()), self._features.all
        if scores.max() <= limit:
            return None
        shifts, proven = np.abs(self.shifts()[0]), np.flatnonzero(scores > limit).tolist()
        plain = [at for at in proven if every[at].kind in _PLAINEST]
        # A variance is taken about the true mean, so a mean that is far off inflates it.
        moved = [at for at in plain if every[at].kind == "mean" and shifts[at] > _FAR_MEAN]
        strong = [at for at in plain if scores[at] > _NEARLY_WORST * scores.max()] or plain
        whole = [at for at in strong if not every[at].about]
        moments = [at for at in strong if every[at].kind != "end"]
        named = moved or whole or moments or strong or proven
        return self.bias_in(max(named, key=scores.__getitem__))

    def bias_in(self, at: int) -> Bias:
        shift, error = (float(each[at]) for each in self.shifts())
        words = f"{self._features.describe(at, shift)} on {self.exam.title}"
        errors, moments = abs(shift) / error, self.scores()[: 2 * len(self.exam.names)]
        is_alone = bool(np.abs(moments).max() < self.limit(1))
        return Bias(
            self._features.all[at], f"{words} ({errors:.0f} standard errors)", errors, is_alone
        )

    def unseen(self, limit: float) -> float:
        """The error in the long run's variance, as a share, that would pass as often as not.
        Chains show only as much of it as they have forgotten of their starts."""
        at = self._features.all.index(Feature("variance"))
        forgotten = min(1 - self._slopes()[at], 1.0)
        return float(limit * self.shifts()[1][at] / forgotten) if forgotten > 0 else np.inf

    @property
    def is_one_array(self) -> bool:
        """Whether each chain left its start, and yet all its draws are alike."""
        return not self.moves and self._jumped > 0

    @property
    def stillness(self) -> str:
        """How the chains fail to explore, if they do."""
        names, jumps = self.exam.names, self._jumps / self._rows
        if self.moves < _SELDOM * self.steps:
            return f"it moved in {self.moves:,} of {self.steps:,} steps"
        if self._rise < 1e-9 * self._features.scales.min():
            return "the distance from the origin never changes"
        draws = self.exam.draws[-10_000:] / self._features.scales
        at_zero = np.minimum(
            *(((draws * side > 0) & (draws * side < 0.1)).mean(0) for side in (-1, 1))
        )
        if (confined := (self._travel * at_zero / 0.1 > _CROSSINGS) & (self._crossings == 0)).any():
            return f"{names[confined.argmax()]} never changes sign"
        if fixed := [
            name for name, size in zip(names, np.diag(jumps), strict=True) if size < _STILL
        ]:
            return (
                f"{fixed[0]} hardly changes" if len(fixed) < len(names) else "its steps are minute"
            )
        spread = np.atleast_2d(np.cov(np.clip(draws - np.median(draws, axis=0), -5, 5).T))
        is_spanned = self._jumped > 10 * len(names) and len(draws) > 10 * len(names)
        is_still = (
            is_spanned and eigvalsh(jumps, spread + 1e-12 * np.eye(len(names)))[0] < _STILL / 10
        )
        return "one direction hardly changes" if is_still else ""


class LongTally(Tally):
    """What the later parts of a few long chains have shown. They owe little to their starts."""

    longest_stay = 0.0  # in steps

    def add(self, starts: Array, made: Chains) -> None:
        super().add(starts, made)
        for rows in made.positions:
            moved = np.flatnonzero(np.r_[True, np.diff(rows, axis=0).any(axis=1), True])
            share = (np.diff(moved).max() - 1) / len(rows) / 2  # the rows span half of the chain
            self.longest_stay = max(self.longest_stay, share * made.steps / len(starts))

    def shifts(self) -> tuple[Array, Array]:
        averages, truth = np.concatenate(self._averages), self._features
        ratios = averages.var(axis=0, ddof=1) / truth.sds**2
        # A rare event may not have come at all, so none counts as mixing faster than the means do.
        slowest = np.median(ratios[: len(self.exam.names)])
        variances = truth.sds**2 * np.maximum(ratios, max(slowest, 1 / self._rows))
        return averages.mean(axis=0), np.sqrt(variances / len(averages) + truth.errors**2)

    def scores(self) -> Array:
        return self._scores_past(_UNVISITED_IF_STICKY if self._is_sticky else _UNVISITED)

    def _scores_past(self, unvisited: float) -> Array:
        """Of what is left of each shift, if so much of the mass may have gone unseen."""
        shifts, errors = self.shifts()
        excused = unvisited * self._features.reaches
        return np.sign(shifts) * np.maximum(np.abs(shifts) - excused, 0) / errors

    def suspect(self, limit: float) -> int | None:
        """The worst feature, if it is past the limit. That a chain sticks can spare a sampler
        a failure, but it is no reason to pass it, and so counts for nothing here."""
        scores = np.abs(self._scores_past(_UNVISITED))
        return int(scores.argmax()) if scores.max() > limit else None

    def limit(self, looks: int) -> float:
        return float(-stdtrit(self.chains - 1, SUSPICION / (2 * looks * len(self._features.all))))

    def confirms(self, earlier: "LongTally", looks: int) -> Bias | None:
        """Only the feature that the earlier chains found worst is tested, and in one direction."""
        if not earlier.bias(earlier.limit(looks)):
            return None
        before = earlier.scores()
        self.longest_stay = max(self.longest_stay, earlier.longest_stay)
        at, least = int(np.abs(before).argmax()), -stdtrit(self.chains - 1, CONFIRMATION)
        is_confirmed = self.scores()[at] * np.sign(before[at]) > least
        return self.bias(least if is_confirmed else np.inf)

    def doubt(self, earlier: "LongTally", at: int, looks: int) -> str:
        """What is left of a suspicion of feature `at` that was not confirmed. Nothing is, if the
        shift has faded, as one that comes of adapting does, and no other has taken its place."""
        before, now = earlier.shifts()[0], self.shifts()[0]
        scores = self._scores_past(_UNVISITED) * (np.abs(now) > _FADED * np.abs(before))
        if scores[at] * before[at] <= 0:
            at = int(np.abs(scores).argmax())
            if abs(scores[at]) <= self.limit(looks):
                return ""
        seen = f"{self._features.describe(at, now[at])} on {self.exam.title}"
        if self._is_sticky or earlier._is_sticky:
            return f"{seen}, but its chains stick, and a right sampler's could then be as far off"
        return f"{seen}, but its chains differ too much for that to be proof"

    def unseen(self, limit: float) -> float:
        reach = self._features.reaches[self._features.all.index(Feature("variance"))]
        return super().unseen(limit) + _UNVISITED * reach

    @property
    def _is_sticky(self) -> bool:
        return self.longest_stay * self.moves / self.steps > _STICKY
