"""Other tools' names for parameters and statistics, as ours."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product

from samplers.errors import InputError
from samplers.formatting import listed
from sim.coordinates import Axes, Axis

# Stan's, ArviZ's, PyMC's, nutpie's and NumPyro's. Stan puts two underscores after its own.
_ALIASES = {
    "log_density": ("lp", "logp", "log_prob"),
    "acceptance": ("accept_stat", "acceptance_rate", "mean_tree_accept", "accept_prob"),
    "step_size": ("stepsize",),
    "evaluations": ("n_leapfrog", "n_steps", "num_steps", "tree_size"),
    "energy": (),
    "divergent": ("n_divergent", "diverging"),
    "tree_depth": ("treedepth",),
    "saturated": ("reached_max_treedepth", "reached_max_tree_depth", "maxdepth_reached"),
    "moved": (),
    "accepted": (),
    "log_weight": (".log_weight",),
    "walker": (),
}
STATISTICS = {other: ours for ours, others in _ALIASES.items() for other in (ours, *others)}
FLAGS = frozenset({"divergent", "saturated", "moved", "accepted"})
COUNTS = frozenset({"evaluations", "tree_depth", "walker"})
# Of two columns for one role, the first named here has it. A marked name, such as R's `.chain`,
# is never a parameter.
CHAINS = (".chain", "chain__", "chain", "chains")
DRAWS = (".iteration", "iter__", ".draw", "draw__", "draw", "iteration", "iter")
WARMUPS = ("warmup__", "warmup", "warm-up", "warm_up", "is_warmup", "tune", "burnin", "burn_in")

_NUMBERING = re.compile(r"(chain|draw|iter|iteration)[ _.-]*(id|idx|index|no|nr|num|number|#)\.?")
_DOTTED = re.compile(r"(?<=[^.])((?:\.\d+)+)\.?(?=$|[.:])")  # Stan's Z.2.3, and R's Z.2.3.
_UNDERSCORED = re.compile(r"(?<=[^_])__(\d+(?:_\d+)*)$")  # PyMC's Z__1_2
_GROUPED = re.compile(r"\('([^']+)', (?:'([^']+)')?")
_INDEXED = re.compile(r"([^\[\]]+)\[([^\[\]]+)\]")


def role(heading: str) -> str:
    """As the lists above spell it: `Chain #` and `chainID` are `chain`."""
    found = _NUMBERING.fullmatch(heading.lower())
    return found[1] if found else heading.lower()


def element_names(name: str, shape: Sequence[int]) -> list[str]:
    """In NumPy's order, with the last index changing fastest."""
    places = product(*([str(index + 1) for index in range(size)] for size in shape))
    return [f"{name}[{','.join(place)}]" if place else name for place in places]


def indices(name: str) -> tuple[str, list[str]]:
    """`Z[2,3]` is Z at 2 and 3."""
    found = _INDEXED.fullmatch(name)
    if not found:
        return name, []
    return found[1].strip(), [index.strip() for index in found[2].split(",")]


def ungrouped(heading: str) -> str:
    """ArviZ's data frame heads a column ('posterior', 'theta[0]', 'Choate'), or so. What is not
    of the posterior is marked as Stan marks it."""
    found = _GROUPED.match(heading)
    if not found:
        return heading
    first, second = found.groups()
    if "[" in first or not second:
        return first
    return {"posterior": second, "sample_stats": f"{second}__"}.get(first, f"{first} {second}__")


def parameter_names(label: str, headings: Sequence[str]) -> tuple[tuple[str, ...], Axes, list[str]]:
    """Columns' names as Stan's users write them, their coordinates, and notices of any that now
    count differently."""
    parsed = [indices(_bracketed(heading)) for heading in headings]
    axes: dict[tuple[str, int], dict[str, str]] = defaultdict(dict)
    for base, place in parsed:
        for axis, index in enumerate(place):
            axes[base, axis][index] = index
    named: dict[str, list[Axis]] = defaultdict(list)
    for key, seen in axes.items():
        is_named = not all(map(str.isdecimal, seen))
        named[key[0]].append(Axis(labels=tuple(seen) if is_named else ()))
        if is_named:
            axes[key] = {index: str(number) for number, index in enumerate(seen, 1)}
        elif "0" in seen:
            axes[key] = {index: str(int(index) + 1) for index in seen}
    names, changed = [], {}
    for heading, (base, place) in zip(headings, parsed, strict=True):
        counted = [axes[base, axis][index] for axis, index in enumerate(place)]
        names.append(f"{base}[{','.join(counted)}]" if place else base)
        if counted != place and base not in changed:
            changed[base] = f"{heading} is {names[-1]}"
    check_distinct(label, names)
    notice = f"Elements are numbered from 1: {listed(list(changed.values()))}."
    labelled = {base: own for base, own in named.items() if any(axis.labels for axis in own)}
    return tuple(names), labelled, [notice] if changed else []


def check_distinct(label: str, names: Sequence[str]) -> None:
    if not names:
        raise InputError(f"{label} holds no parameters")
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{label} has more than one column for {listed(twice)}")


def _bracketed(name: str) -> str:
    if "[" in name:
        return name
    name = _DOTTED.sub(lambda found: f"[{found[1][1:].replace('.', ',')}]", name)
    return _UNDERSCORED.sub(lambda found: f"[{found[1].replace('_', ',')}]", name)
