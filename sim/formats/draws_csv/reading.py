"""A plain table of draws: which column is what, and which rows make each chain."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from samplers.core.records import Array, Records
from samplers.errors import InputError
from samplers.formatting import listed
from sim.draws.names import CHAINS, DRAWS, STATISTICS, WARMUPS, parameter_names, role, ungrouped
from sim.draws.parts import HeldChain, Part, Tell, check_size
from sim.formats.tables.reading import GROUPED, TextTable

_STEPS = ("step", "sample")  # which may count the draws, or be a discrete parameter
_INDEX = re.compile(r"|unnamed: \d+|\.\.\.\d+")
_NOT_CHAINS = {"lp_approx__": "pathfinder", "log_g__": "variational", "log_q__": "laplace"}
_SUMMARY = {"r_hat", "rhat", "ess", "ess_bulk", "n_eff", "mcse", "mcse_mean", "se_mean"}
_OUR_OWN = {"log_density", "acceptance", "evaluations"}
_MOVED_AT_ONCE = 1 << 20
_FEWEST_IN_BLOCK = 10  # rows, for a run of equal values to be no accident


def read_table(table: TextTable, tell: Tell) -> Part:
    table.advance(tell, whole=True)
    label, rows = table.label, table.rows
    if table.layout is None or not len(rows):
        raise InputError(f"{label} holds no draws")
    headings = table.layout.headings
    _refuse_other_tables(label, headings)
    for column, (_, cell) in table.text.items():
        if (
            GROUPED.fullmatch(cell)
            or len(table.text) == rows.shape[1]
            or not np.isnan(rows[:, column]).all()
        ):
            raise table.refusal(column)
    notices = [
        f"{label}: {title.strip()!r:.60} is taken for a title." for title in table.titles[:1]
    ]
    if table.half_written:
        notices.append(
            f"{label} ends in the middle of line {table.half_written:,}, which is left out."
        )
    if not headings:
        if (rows[:, 0] == rows[:, 0].round()).all():
            raise InputError(f"{label} needs a first line of names, such as chain,draw,mu,tau")
        headings = tuple(f"x[{index + 1}]" for index in range(rows.shape[1]))
        notices.append(f"{label} has no line of names, so its columns are called x[1] onwards.")
    part = from_columns(label, headings, rows, table.text, notices)
    marks = {headings[column]: cell for column, (_, cell) in table.text.items()}
    return replace(part, settings={"broken": marks["broken"]}) if "broken" in marks else part


def from_columns(
    label: str, headings: Sequence[str], rows: Array, text: Collection[int], notices: list[str]
) -> Part:
    """It puts `rows` in order where they lie. The columns that held `text` are NaN."""
    _refuse_other_tables(label, headings)
    headings = [ungrouped(heading) for heading in headings]
    lower = [role(heading) for heading in headings]
    empty = np.isnan(np.fmax.reduce(rows, axis=0))
    chain, draw, warmup = (_find(lower, rows, names) for names in (CHAINS, DRAWS, WARMUPS))
    if chain is None and (chain := _numbering_blocks(rows, lower)) is not None:
        notices.append(f"{headings[chain]} counts equal blocks of rows, which are read as chains.")
    if warmup is not None and not np.isin(rows[:, warmup], (0, 1)).all():
        warmup = None
    if draw is None and (step := _find(lower, rows, _STEPS)) is not None:
        keys = (chain, warmup, _find(lower, rows, ["walker"]), step)
        draw = step if _repeat([rows[:, at] for at in keys if at is not None]) is None else None
    taken = {chain, draw, warmup} | {at for at in np.flatnonzero(empty) if lower[at] == "broken"}
    taken |= {at for at, name in enumerate(lower) if name in (".draw", "draw__")}
    unnamed = [at for at, name in enumerate(lower) if _INDEX.fullmatch(name) and not empty[at]]
    for at in unnamed:
        if not (rows[:, at] == rows[:, at].round()).all():
            raise InputError(f"{label}: column {at + 1} has no name")
    statistics = {name: at for name, at in _statistics(lower, notices) if at not in taken}
    taken |= set(statistics.values())
    statistics = {name: at for name, at in statistics.items() if not empty[at]}
    index = next(iter(unnamed), None)
    spans = _sort(label, headings, rows, (chain, warmup, draw, statistics.get("walker")), index)
    left = [
        at
        for at, name in enumerate(lower)
        if at not in taken and not _INDEX.fullmatch(name) and not name.endswith("__")
    ]
    unused = {at: "hold only text" for at in left if at in text}
    unused |= dict.fromkeys(_counters(rows, left, spans), "only count the rows")
    for why in dict.fromkeys(unused.values()):
        names = listed([headings[at] for at in unused if unused[at] == why])
        notices.append(f"Columns that {why} are left out: {names}.")
    columns = np.array([at for at in left if at not in unused], dtype=np.intp)
    parameters, axes, renamed = parameter_names(label, [headings[at] for at in columns])
    if gaps := [parameters[at] for at in np.flatnonzero(np.isnan(rows.max(axis=0))[columns])]:
        notices.append(f"Some cells are empty or NaN, which leaves no estimate of {listed(gaps)}.")
    chains = [
        HeldChain(
            rows[span],
            columns,
            {name: rows[span, at] for name, at in statistics.items()},
            0 if warmup is None else int(rows[span, warmup].sum()),
        )
        for span in spans
    ]
    if adapting := max(map(_adapting, chains)):
        chains = [
            replace(each, warmup=min(each.warmup + adapting, len(each.rows))) for each in chains
        ]
        notices.append(
            f"The step size changes during the first {adapting:,} draws, which count as warm-up."
        )
    return Part(label, "a table", parameters, chains, notices=notices + renamed, axes=axes)


def _refuse_other_tables(label: str, headings: Sequence[str]) -> None:
    lower = {heading.lower() for heading in headings}
    if "mean" in lower and lower & _SUMMARY:
        raise InputError(f"{label} is a summary of a fit. Open the draws themselves")
    for name in lower & _NOT_CHAINS.keys():
        raise InputError(f"{label} is the output of Stan's {_NOT_CHAINS[name]}, not a chain")
    if "value" in lower and lower & {"parameter", "variable", ".variable", "name"}:
        raise InputError(f"{label} has a row for each value. Give each parameter its own column")


def _find(lower: list[str], rows: Array, names: Sequence[str]) -> int | None:
    """A column with fractions in it is a parameter, even if it is called `draw`."""
    named = (lower.index(name) for name in names if name in lower)
    return next((at for at in named if not (np.floor(rows[:, at]) < rows[:, at]).any()), None)


def _statistics(lower: list[str], notices: list[str]) -> list[tuple[str, int]]:
    """Beside Stan's marked names, a plain `energy` is a parameter. So is the first of two."""
    if marked := [(name[:-2], at) for at, name in enumerate(lower) if name.endswith("__")]:
        marked += [(name, at) for at, name in enumerate(lower) if name == ".log_weight"]
        if found := [(STATISTICS[name], at) for name, at in marked if name in STATISTICS]:
            return found
    ours = _OUR_OWN.issubset(lower)
    plain = {
        name: at
        for at, name in enumerate(lower)
        if name in STATISTICS and (not ours or STATISTICS[name] == name)
    }
    if list(plain) == ["energy"]:  # a sampler that saves its energy saves more
        return []
    if plain and not ours:
        notices.append(f"Read as the sampler's statistics, not parameters: {listed(list(plain))}.")
    return [(STATISTICS[name], at) for name, at in plain.items()]


def _sort(
    label: str,
    headings: Sequence[str],
    rows: Array,
    columns: tuple[int | None, int | None, int | None, int | None],
    index: int | None,
) -> list[slice]:
    """Order the rows by chain, warm-up, draw and walker, and give each chain's span."""
    chain, warmup, draw, walker = columns
    for at in (chain, draw):
        if at is not None and not np.isfinite(rows[:, at]).all():
            row = int(np.isfinite(rows[:, at]).argmin()) + 1
            raise InputError(f"{label}: row {row:,} has no number under {headings[at]}")
    groups = [rows[:, chain]] if chain is not None else []
    groups += [rows[:, warmup] == 0] if warmup is not None else []
    keys = groups
    if draw is not None:
        keys = [*groups, *(rows[:, at] for at in (draw, walker) if at is not None)]
    elif index is not None and _repeat([*groups, rows[:, index]]) is None:
        keys = [*groups, rows[:, index]]
    elif index is not None and chain is None:
        draw, keys = index, [*groups, rows[:, index]]
    if draw is not None and (twice := _repeat(keys)) is not None:
        where, cure = " of one chain", "Give each draw one row"
        if chain is None:
            where, cure = "", "Give each chain a number, in a column called chain"
        raise InputError(f"{label}: draw {rows[twice, draw]:.15g}{where} appears twice. {cure}")
    if keys and _steps(keys)[0].any():
        order = np.lexsort(keys[::-1])
        step = max(1, _MOVED_AT_ONCE // len(rows))
        for first in range(0, rows.shape[1], step):
            rows[:, first : first + step] = rows[order, first : first + step]
    changes = np.empty(0) if chain is None else rows[1:, chain] != rows[:-1, chain]
    starts = (np.flatnonzero(changes) + 1).tolist()
    check_size(label, len(rows), rows.shape[1], len(starts) + 1)
    return [slice(*span) for span in pairwise([0, *starts, len(rows)])]


def _repeat(keys: list[Array]) -> int | None:
    """A row that has the same keys as another."""
    falls, same = _steps(keys)
    if not falls.any():  # as in most files, which are then spared the memory of a sort
        return int(same.argmax()) if same.any() else None
    order = np.lexsort(keys[::-1])
    same = _steps(key[order] for key in keys)[1]
    return int(order[same.argmax()]) if same.any() else None


def _steps(keys: Iterable[Array]) -> tuple[Records, Records]:
    """From each row to the next: whether its keys fall, and whether they stay the same."""
    falls, same = np.array(False), np.array(True)
    for key in keys:
        falls, same = falls | same & (key[1:] < key[:-1]), same & (key[1:] == key[:-1])
    return falls, same


def _adapting(chain: HeldChain) -> int:
    """The kept draws before the step size settles for good, if it was being tuned until then."""
    steps = chain.statistics.get("step_size", np.empty(0))[chain.warmup :]
    changes = np.flatnonzero(steps[1:] != steps[:-1])
    last = int(changes[-1]) + 1 if len(changes) else 0
    return last if last < min(len(steps) - _FEWEST_IN_BLOCK, 2 * len(changes)) else 0


def _numbering_blocks(rows: Array, lower: list[str]) -> int | None:
    """A column such as `run`, which counts up from 0 or 1 in long, equal blocks of rows."""
    with np.errstate(invalid="ignore"):
        spans = rows[-1] - rows[0] + 1
    for at in np.flatnonzero(np.isin(rows[0], (0, 1)) & (spans > 1)):
        size = len(rows) / spans[at]
        is_plain = lower[at] not in (*STATISTICS, *WARMUPS, *DRAWS, *_STEPS)
        is_long = is_plain and size >= _FEWEST_IN_BLOCK and size.is_integer()
        if is_long and (rows[:, at] == rows[0, at] + np.arange(len(rows)) // size).all():
            return int(at)
    return None


def _counters(rows: Array, columns: list[int], spans: list[slice]) -> list[int]:
    """Columns such as `X` or `step`, which rise by the same whole number at every row."""
    longest = max(spans, key=lambda span: span.stop - span.start)
    if longest.stop - longest.start < 8:
        return []
    with np.errstate(invalid="ignore"):
        rises = np.diff(rows[longest][:8], axis=0)
        steady = (rises == rises[0].round()).all(axis=0) & (rises[0] >= 1)
        suspects = (at for at in columns if steady[at])
        return [at for at in suspects if (np.diff(rows[longest, at]) == rises[0, at]).all()]
