"""Arithmetic beyond the range of floats, written onto a tape.

A number is held as Σ m·exp(s), or as a ratio of two such sums, and no exp(s) is ever formed.
Terms with the same s are added first, so the ones in 1 + erf(z) or 1 − 1/(1 + eˣ) cancel exactly.
"""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add

from sim.targets.formula.tape import Value

Terms = dict[Value, Value]  # for each exponent s, its multiplier m

_MOST_TERMS = 8  # a product that would have more is not multiplied out
_LARGEST, _MOST_EXPONENT = 1e308, 700.0


@dataclass(frozen=True, eq=False)
class Wide:
    above: Terms
    below: Terms | None = None  # a denominator of two terms or more

    @classmethod
    def of(cls, multiplier: Value, exponent: Value | float = 0.0) -> "Wide":
        return cls({multiplier.beside(exponent): multiplier})

    @cached_property
    def scaled(self) -> tuple[Value, Value]:
        """The whole number as one m and one s."""
        m, s = _summed(self.above)
        if not self.below:
            return m, s
        m_below, s_below = _summed(self.below)
        return m / m_below, s - s_below

    @property
    def is_one_term(self) -> bool:
        return len(self.above) == 1 and not self.below

    @property
    def may_be_near_one(self) -> bool:
        """Whether it can be 1 and so little more that a float would lose it."""
        return bool(self.below) or any(s.constant == 0 for s in self.above)

    @property
    def plain(self) -> Value:
        m, s = self.scaled
        return m * s.exp()

    def unless(self, condition: Value, other: "Wide") -> "Wide":
        """`other` where the condition holds, and this number elsewhere."""
        return Wide.of(*map(condition.choose, other.scaled, self.scaled))

    def __add__(self, other: "Wide | float") -> "Wide":
        other = self._beside(other)
        if self.below == other.below:
            return Wide(_sum(self.above, other.above), self.below)
        if self._size * other._size > _MOST_TERMS:
            return self._undivided + other._undivided
        above = _sum(_product(self.above, other.below), _product(other.above, self.below))
        return Wide(above, _product_below(self.below, other.below))

    def __neg__(self) -> "Wide":
        return Wide({s: -m for s, m in self.above.items()}, self.below)

    def __sub__(self, other: "Wide | float") -> "Wide":
        return self + -other

    def __mul__(self, other: "Wide | float") -> "Wide":
        other = self._beside(other)
        if self._size * other._size > _MOST_TERMS:
            return Wide.of(*self.scaled) * Wide.of(*other.scaled)
        return Wide(_product(self.above, other.above), _product_below(self.below, other.below))

    def __truediv__(self, other: "Wide") -> "Wide":
        if len(other.above) > 1:
            return self * Wide(other.below or self._beside(1).above, other.above)
        [(s, m)] = other.above.items()
        inverse = Wide.of(1 / m, -s)
        return self * (inverse * Wide(other.below) if other.below else inverse)

    @property
    def _size(self) -> int:
        return max(len(self.above), len(self.below or ()))

    @property
    def _undivided(self) -> "Wide":
        return Wide.of(*self.scaled) if self.below else self

    def _beside(self, other: "Wide | float") -> "Wide":
        return other if isinstance(other, Wide) else Wide.of(next(iter(self.above)).beside(other))


def _sum(left: Terms, right: Terms) -> Terms:
    terms = left | {s: left[s] + m if s in left else m for s, m in right.items()}
    # A zero term stays unless its exponent is a number, since log(x) in it would set the support.
    return {s: m for s, m in terms.items() if m.constant != 0 or s.constant is None} or terms


def _product(left: Terms, right: Terms | None) -> Terms:
    if not right:
        return left
    return reduce(_sum, ({s + t: m * n} for s, m in left.items() for t, n in right.items()))


def _product_below(left: Terms | None, right: Terms | None) -> Terms | None:
    return _product(left, right) if left else right


def _summed(terms: Terms) -> tuple[Value, Value]:
    """The terms over the largest exponent, and that exponent."""
    if len(terms) == 1:
        [(s, m)] = terms.items()
        return m, s
    levels = [
        s if m.constant else abs(m).below(5e-324).choose(-_LARGEST, s) for s, m in terms.items()
    ]
    top = reduce(lambda left, right: left.apply("max", right), levels)
    top = top.apply("max", -_LARGEST).apply("min", _LARGEST).apply("frozen")
    gaps = [
        (m, s - top if m.constant else (s - top).apply("min", _MOST_EXPONENT))
        for s, m in terms.items()
    ]
    if all((m.constant or 0) > 0 for m in terms.values()):
        return reduce(add, (m * gap.exp() for m, gap in gaps)), top
    # The terms may cancel, as in 1 − exp(−x) near 0, so those near the top are 1 + expm1.
    whole, rest = [], []
    for m, gap in gaps:
        near = abs(gap).below(0.5)
        whole.append(near.choose(m, 0))
        rest.append(m * near.choose(gap.apply("expm1"), gap.exp()))
    return reduce(add, whole) + reduce(add, rest), top
