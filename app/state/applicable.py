"""Which panels have something to show. The others take no room."""

from app.state.editor import Editor
from app.state.workspace import Workspace


def applicable_panels(workspace: Workspace, editor: Editor) -> dict[str, bool]:
    """A panel is left out if it always applies, or if it is too early to tell."""
    draws, target = workspace.draws, workspace.target
    found: dict[str, object] = {
        "settings": workspace.can_sample,
        "trace": True,  # so that it comes back, once a lesson's step has had its room
        "model": editor.is_in_use,
        "pairs": draws and (len(draws.names) > 2 or workspace.view.pairs),
        "intervals": draws and draws.naming.arrays,
        "cure": workspace.cures.is_shown,
        "evidence": workspace.finding is not None,
    }
    if draws is not None:
        adapts = draws.warmup and draws.origin.settings.get("adapt") is not False
        found |= {
            "robot": target and target.plant,
            "step": workspace.player,
            "tree": workspace.player,
            "autocorrelation": not draws.is_weighted,
            "ess": not draws.is_weighted,
            "rank": not draws.is_weighted and draws.chains > 1,
            "energy": "energy" in draws.statistics,
            "warmup": adapts and "step_size" in draws.statistics,
        }
    if truth := workspace.truth:
        found["truth"] = truth.known and workspace.player is workspace.sampling
    return {name: bool(applies) for name, applies in found.items()}
