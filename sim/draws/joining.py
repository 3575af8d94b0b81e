"""Several files' chains as those of one fit, if they belong together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from samplers.errors import InputError
from samplers.formatting import listed
from sim.draws.names import COUNTS, FLAGS
from sim.draws.parts import HeldChain, Part, Settings

_TELLING = 20  # identical first draws that show two chains to be one


def check_together(parts: Sequence[Part]) -> None:
    first, seen = parts[0], dict[bytes, str]()
    for part in parts[1:]:
        apart = f"{first.label} and {part.label} do not belong together"
        if part.kind != first.kind:
            raise InputError(f"{apart}: one is {first.kind}, and the other {part.kind}")
        for one, other in ((first, part), (part, first)):
            held = set(other.names)
            if only := [name for name in one.names if name not in held]:
                raise InputError(f"{apart}: only {one.label} has {listed(only)}")
        for name in first.axes.keys() & part.axes.keys():
            if [a.shown() for a in first.axes[name]] != [a.shown() for a in part.axes[name]]:
                raise InputError(f"{apart}: the coordinates of {name:.60} differ, or their order")
        models = [each.settings.get("target") for each in (first, part)]
        if all(models) and models[0] != models[1]:
            raise InputError(f"{apart}: they are fits of {models[0]!s:.60} and {models[1]!s:.60}")
    for part in parts if len(parts) > 1 else ():
        chain = _in_order(part, first.names)[0]
        start = chain.rows[chain.warmup :][:_TELLING, chain.columns]
        if len(start) > 3 and (start != start[0]).any():
            if (twin := seen.get(start.tobytes())) is not None:
                raise InputError(
                    f"{twin} and {part.label} hold the same draws, which would flatter R-hat. "
                    "Open only one of them"
                )
            seen[start.tobytes()] = part.label


def aligned(parts: Sequence[Part]) -> list[HeldChain]:
    """Every chain with the same parameters and statistics, and with its kept draws starting at the
    same row. They may still differ in length."""
    chains = [chain for part in parts for chain in _in_order(part, parts[0].names)]
    warmup = min(chain.warmup for chain in chains)
    shared = [name for name in chains[0].statistics if all(_has(c, name) for c in chains)]
    return [
        replace(
            chain,
            rows=chain.rows[chain.warmup - warmup :],
            statistics={name: chain.statistics[name][chain.warmup - warmup :] for name in shared},
            warmup=warmup,
        )
        for chain in chains
    ]


def shared_settings(parts: Sequence[Part]) -> Settings:
    first = parts[0].settings.items()
    return {
        name: value for name, value in first if all(p.settings.get(name) == value for p in parts)
    }


def notices(parts: Sequence[Part]) -> Iterator[str]:
    yield from dict.fromkeys(notice for part in parts for notice in part.notices)
    held = [
        (part.label if len(part.chains) == 1 else _chain_label(number, part, len(parts)), chain)
        for part in parts
        for number, chain in enumerate(part.chains, 1)
    ]
    label, shortest = min(held, key=lambda each: each[1].kept)
    if lost := sum(chain.kept - shortest.kept for _, chain in held):
        yield (
            f"The chains differ in length, so each is cut to the {shortest.kept:,} draws of "
            f"{label}. That leaves out {lost:,} draws."
        )
    if len(warmups := {chain.warmup for _, chain in held}) > 1:
        yield f"The chains saved different warm-ups, so each shows its last {min(warmups):,} draws."
    said = dict.fromkeys(name for part in parts for name in part.settings if name != "seed")
    if differing := [name for name in said if name not in shared_settings(parts)]:
        yield f"The files were made with different settings: {listed(differing)}."
    if len(data := sorted({part.data for part in parts})) > 1:
        yield f"The chains name different data files, and may not belong together: {listed(data)}."
    some = dict.fromkeys(name for _, chain in held for name in chain.statistics)
    if partial := [name for name in some if not all(_has(chain, name) for _, chain in held)]:
        yield f"Statistics that some draws lack are left out: {listed(partial)}."


def _chain_label(number: int, part: Part, parts: int) -> str:
    return f"chain {number}" + (f" of {part.label}" if parts > 1 else "")


def _has(chain: HeldChain, name: str) -> bool:
    """A count with gaps would be read as too low."""
    if name not in chain.statistics:
        return False
    kept = chain.statistics[name][chain.warmup :]
    return name not in FLAGS | COUNTS or bool(np.isfinite(kept).all())


def _in_order(part: Part, names: tuple[str, ...]) -> Sequence[HeldChain]:
    if part.names == names:
        return part.chains
    places = {name: index for index, name in enumerate(part.names)}
    order = [places[name] for name in names]
    return [replace(chain, columns=chain.columns[order]) for chain in part.chains]
