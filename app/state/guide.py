"""The sentence that says what is on screen, and the three ways on from there."""

from bisect import bisect_left
from typing import NamedTuple

from app.state.player import Player
from app.state.workspace import Workspace
from sim.targets.registry import TARGETS

ENOUGH_DRAWS = 1000  # in each chain, for the plots and the diagnostics to look right
_FEW_DRAWS = 200
_USUAL = ("step", "lesson", "open")


class Prompt(NamedTuple):
    sentence: str
    ways: tuple[str, ...]


def kept_divergences(player: Player) -> int:
    run = player.run
    return sum(
        bisect_left(run.divergences(chain), max(player.shown, run.warmup))
        - bisect_left(run.divergences(chain), run.warmup)
        for chain in range(run.chains)
    )


def prompt(workspace: Workspace) -> Prompt:
    player = workspace.player
    if player is None:
        return Prompt(_watching(workspace), _USUAL)
    diverged, (chain, iteration, event, _) = kept_divergences(player), player.cursor
    if player.stepping and not player.playing:
        if event is None and iteration in player.run.divergences(chain):
            return Prompt(
                "This path diverged: it met a place too sharp for its step, so its energy H "
                "blew up, and the draws may be missing such places.",
                ("path", "why", "resume"),
            )
        return Prompt(
            "This is one draw in the making, an event at a time: → goes on, and ← goes back.",
            ("next", "divergence" if diverged else "fail", "resume"),
        )
    if diverged:
        return Prompt(
            f"Each ▲ marks a transition that diverged ({diverged:,} so far): there the sampler "
            "could not follow the density, so its answer may be wrong.",
            ("divergence", "step", "lesson"),
        )
    if player.reached - player.run.warmup < _FEW_DRAWS * player.run.walkers:
        return Prompt(
            f"A new run of {workspace.spec.tuning.short_name} has begun: each dot is a draw, and "
            "the diagnostics need some hundreds of them to mean much.",
            ("more", "step", "lesson"),
        )
    return Prompt(_watching(workspace), _USUAL)


def _watching(workspace: Workspace) -> str:
    spec = workspace.spec
    sampler = spec.tuning.short_name
    if spec.temperature is not None:
        return (
            f"Each dot is a draw by {sampler} of the two gains, k_px and k_py, that steer a robot "
            "arm; beside them is how the newest draw was found, and how it moves the arm."
        )
    return (
        f"Each dot is a draw by {sampler} from the shaded density, “{TARGETS[spec.target].title}”; "
        "beside it is how the newest draw was found, and below that, how well the chains mix."
    )
