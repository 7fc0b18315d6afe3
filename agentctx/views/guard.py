"""What the guard says. An agent shows it as plain text, so these are sentences and not blocks."""

import math

from agentctx.api.guard import Background, Counsel, Moment, Occasion, Overrun
from agentctx.core.formats import count, money

FOR_PARENT = (
    "The user's spending limit has ended a subagent early, so its result is incomplete. "
    "Start no other subagent. Tell the user what is left to do, and stop."
)


def advice(occasion: Occasion, counsel: Counsel, moment: Moment, program: str) -> str:
    """Return why a fresh start would pay, both prices, and what the user can do."""
    size, requests = count(occasion["context"]), occasion["requests"]
    if (rewrite := occasion["rewrite_usd"]) is None:
        lines = [f"agentctx: the work is committed, and each request still carries {size} tokens."]
    else:
        expired = "has expired" if occasion["expiry_is_known"] else "has probably expired"
        lines = [
            f"agentctx: after {_span(occasion['idle_minutes'])} the cache {expired}, and sending "
            f"these {size} tokens again costs about {money(rewrite)}."
        ]
    why = "as is usual for you" if occasion["requests_are_measured"] else "an assumption"
    prices = "API prices" if occasion["is_priced"] else "assumed prices, as this model has none"
    lines.append(
        f"Going on: about {money(occasion['going_on_usd'])}. A fresh start, with its handoff and "
        f"reading: about {money(occasion['fresh_usd'])}."
    )
    lines.append(f"Both are estimates for {requests} more requests ({why}), at {prices}.")
    lines.append(f"/clear starts afresh{', with a handoff' if counsel['has_handoff'] else ''}.")
    if counsel["hold"]:
        lines[-1] += " This prompt was held back once: to go on, send it again."
    elif rewrite is not None and moment == "prompt":
        lines.append(
            f"This prompt has been sent, so the {money(rewrite)} is spent. "
            f"To be asked first: !{program} config guard.hold true"
        )
    return "\n".join(lines)


def refusal(overruns: list[Overrun], what: str, program: str) -> str:
    """Return why `what` happened, and how to go on. In every agent, `!` runs a shell command."""
    reasons = "; ".join(
        f"the {each['name']} budget is spent ({'about ' if each['remark'] else ''}"
        f"{money(each['spent_usd'])} of {money(each['limit_usd'])})"
        for each in overruns
    )
    raised = " ".join(
        f"{each['setting']} {math.ceil(each['spent_usd'] + each['limit_usd'] / 2)}"
        for each in overruns
    )
    remark = next((each["remark"] for each in overruns if each["remark"]), "")
    lines = [
        f"agentctx {what}: {reasons}, at API prices.{remark}",
        f"To raise the limit, type: !{program} config {raised}",
        f"To lift it for an hour: !{program} alerts mute budget --for 1h",
    ]
    if all(each["name"] == "session" for each in overruns):
        lines.append("/clear begins a new session, with a budget of its own.")
    return "\n".join(lines)


def handed_over(background: Background, without: str, program: str) -> str:
    """Return what the user is told after /clear. `without` is how to start with no handoff."""
    if background["text"]:
        return (
            f"agentctx: a handoff of the last session ({count(background['tokens'])} tokens) is "
            f"there as background. For an unrelated task, {without}."
        )
    if len(background["sessions"]) < 2:
        return ""
    commands = (f"!{program} handoff {session}" for session in background["sessions"][-3:])
    opening = "agentctx: several sessions were open here, so none was handed over. Type one of:"
    return "\n".join([opening, *commands])


def _span(minutes: int) -> str:
    if minutes < 120:
        return f"{minutes} minutes"
    return f"{minutes // 60} hours" if minutes < 2880 else f"{minutes // 1440} days"
