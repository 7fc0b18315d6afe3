"""What the rules about an agent's settings share: turning a wish into a fix."""

from agentctx.advice.actions import Action, Lever
from agentctx.advice.advice import Advice, Saving
from agentctx.advice.evidence import Evidence
from agentctx.advice.records import FIRST_AGENT
from agentctx.advice.replays import Replays
from agentctx.audit.subjects import subject
from agentctx.ingest.sources.tuning import Blocked, Change, Wish

SHARED = "The file is shared with your team, and git will show the change."


def fix_id(replays: Replays, name: str) -> str:
    return name if replays.agent.key == FIRST_AGENT else f"{replays.agent.key}-{name}"


def is_worth(saving: Saving, replays: Replays, share: float) -> bool:
    """Return whether even the low end saves this share of what the agent's sessions cost."""
    return saving.low > share * replays.unfixed_bill


def with_setting(
    advice: Advice, evidence: Evidence, replays: Replays, wish: Wish, lever: Lever, metric: str
) -> Advice | None:
    """Return the advice with the change that carries it out, or None if the agent has none."""
    id, change = fix_id(replays, advice.id), _change(replays, wish)
    if not change or id in evidence.setup.applied:
        return None
    if losing := advice.saving and advice.saving.losing:
        names = evidence.listing(subject("name", project) for project in losing)
        advice = advice._replace(risk=f"{advice.risk} At the low end it loses money in {names}.")
    advice = advice._replace(id=id, agent=replays.agent.key)
    if isinstance(change, Blocked):
        return advice._replace(blocked=change.reason, is_safe=False)
    if not (settings := tuple(change.settings)):
        return None
    action = Action(id, "setting", metric, str(change.path), settings, lever, arm=change.arm)
    risks = advice.risk, change.note, SHARED if change.shared else ""
    return advice._replace(action=action, risk=" ".join(filter(None, risks)))


def _change(replays: Replays, wish: Wish) -> Change | Blocked | None:
    """Return the change for the agent's version, or for a newer one if it has long lain unused."""
    if not (tuner := replays.tuner):
        return None
    change = tuner.change(replays.where, wish, replays.model, replays.version)
    if isinstance(change, Blocked) and replays.version and replays.is_out_of_use:
        newer = tuner.change(replays.where, wish, replays.model)
        if isinstance(newer, Change):
            note = f"Update {replays.agent.title} first: you last ran {replays.version}."
            return newer._replace(note=f"{newer.note} {note}".lstrip())
    return change
