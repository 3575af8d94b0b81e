"""The audit as a table of claims, and as a few sentences made from its numbers."""

from app.model.studies.catalogue import Findings, listed, target_label, texts
from sim.progress import Crew
from sim.spec import TargetSpec
from sim.studies.audit import audit
from sim.studies.claims import Claim, claim_rows, claims
from sim.studies.settings import AuditSize

_TOPICS = {1: "mixing", 2: "speed", 3: "anisotropy", 4: "baseline"}


def conduct(target: TargetSpec, size: AuditSize, crew: Crew) -> Findings:
    result = audit(target, size, crew)
    found, seeds = claims(result), f"{size.seeds:,} seed{'s' * (size.seeds > 1)}"
    summary = _summary(found)
    if not result.on_poster_target:
        summary += " The poster makes its claims for its own posterior only, not for this target."
    return Findings(
        result,
        caption=f"The poster's protocol over {seeds} on {target_label(target)}",
        header=("Claim", "Test", "Verdict", "Seeds"),
        lines=[
            (
                f"{claim.number} {_TOPICS[claim.number]}",
                f"{claim.statement} {claim.detail}",
                claim.verdict,
                f"{claim.share:.1%}",
            )
            for claim in found
        ],
        labels=3,
        notes=texts("audit")["notes"],
        summary=summary,
        rows=claim_rows(result),
    )


def _summary(found: list[Claim]) -> str:
    holding = [claim for claim in found if claim.verdict == "holds"]
    parts = []
    if holding:
        numbers, several = listed([str(claim.number) for claim in holding]), len(holding) > 1
        subject = f"Claims {numbers} replicate" if several else f"Claim {numbers} replicates"
        shares = listed([f"{claim.share:.1%}" for claim in holding])
        parts.append(f"{subject}, in {shares} of seeds.")
    for claim in found:
        if claim not in holding:
            low, high = claim.interval
            parts.append(
                f"Claim {claim.number} holds in {claim.share:.1%} of seeds "
                f"(95% interval {low:.0%} to {high:.0%})."
            )
    return " ".join(parts)
