"""Draws that were opened, not sampled here."""

import threading
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from samplers.core.records import Array, Records
from sim.coordinates import Axes
from sim.draws import Draws, Origin, joining
from sim.draws.arviz import Groups
from sim.draws.names import COUNTS, FLAGS
from sim.draws.parts import Part
from sim.draws.walkers import in_sweeps


class Fit(Draws):
    """`notices` tell what was assumed or left out. Any thread may read during a `refresh`."""

    _refreshing = threading.Lock()

    def __init__(self, parts: Sequence[Part], files: Sequence[Path] = ()) -> None:
        joining.check_together(parts)
        self.files, self.names = tuple(files), parts[0].names
        self.label = parts[0].label + (f" and {len(parts) - 1} more" if len(parts) > 1 else "")
        self._hold(parts)
        self.chains = len(self._chains)
        settings = joining.shared_settings(parts)
        switches = str(settings.get("broken", "")).split("; ")
        self.origin = Origin(
            settings,
            broken={switch: f"the switch {switch} was on" for switch in switches if switch},
            uses_gradient=bool({"energy", "divergent"} & self.statistics),
        )

    @property
    def length(self) -> int:
        return self._length

    @property
    def axes(self) -> Axes:
        return self._parts[0].axes

    @property
    def growing(self) -> bool:
        """Whether a file is unfinished, so that `refresh` may find more."""
        return any(part.newer for part in self._parts)

    def refresh(self) -> bool:
        """Read what has been written since, and say whether anything changed. A file that has
        gone, or gone bad, keeps the draws that it had, and gets a notice."""
        with self._refreshing:
            newer = [part.newer and part.newer() for part in self._parts]
            if any(newer):
                self._hold([new or old for new, old in zip(newer, self._parts, strict=True)])
            return any(newer)

    def read(self, chain: int, start: int, stop: int, parameters: int | slice) -> Array:
        held = self._chains[chain]
        return held.rows[start:stop].take(held.columns[parameters], axis=1)

    def read_statistic(self, chain: int, start: int, stop: int, name: str) -> Records:
        values = self._chains[chain].statistics[name][start:stop]
        if name in FLAGS:
            return values > 0
        return np.nan_to_num(values).astype(np.int64) if name in COUNTS else values.copy()

    def divergences(self, chain: int) -> Sequence[int]:
        return self._divergences[chain]

    def seconds(self, chain: int, stop: int) -> tuple[float, float]:
        """A file gives only totals, so some of the draws get their share."""
        held = self._chains[chain]
        kept, warming = held.seconds
        return kept * max(min(stop, self.length) - held.warmup, 0) / max(held.kept, 1), warming

    def step_size(self, chain: int) -> float | None:
        """After warm-up, if the fit says."""
        held = self._chains[chain]
        if held.step_size is None and held.kept and "step_size" in held.statistics:
            last = float(held.statistics["step_size"][-1])
            return last if last > 0 else None
        return held.step_size

    def inverse_metric(self, chain: int) -> Array | None:
        """Its diagonal or its whole matrix, in the space that was sampled, if the fit says."""
        return self._chains[chain].inverse_metric

    def _groups(self) -> Groups:
        """What came from ArviZ goes back whole. Several files' chains are joined."""
        import xarray

        given = [part.original() for part in self._parts if part.original]
        whole = [groups for groups in given if groups]
        if len(whole) < len(given):
            lost = "has changed since it was opened, so only its draws and statistics go to ArviZ"
            warnings.warn(f"{self.label} {lost}", stacklevel=3)
        if len(whole) < len(self._parts):
            return super()._groups()
        groups = whole[0]
        for name, group in groups.items() if len(whole) > 1 else ():
            if "chain" in group.dims and "prior" not in name:
                joined = xarray.concat([g[name] for g in whole if name in g], "chain", join="outer")
                groups[name] = joined.assign_coords(chain=np.arange(joined.sizes["chain"]))
        return groups

    def _hold(self, parts: Sequence[Part]) -> None:
        chains, self.walkers = in_sweeps(self.label, joining.aligned(parts))
        length = min(len(chain.rows) for chain in chains)
        flags = (chain.statistics.get("divergent", np.empty(0))[:length] for chain in chains)
        self._parts, self._chains = parts, chains
        self.warmup, self.statistics = chains[0].warmup, frozenset(chains[0].statistics)
        self._length = length  # raised only once the rows below it can be read
        self._divergences = [np.flatnonzero(each > 0).tolist() for each in flags]
        self.notices = tuple(joining.notices(parts))
