"""How applied fixes have done."""

from collections import defaultdict
from collections.abc import Iterator

from agentctx.api.fix import MOVE, PLAN, FollowUp, FollowUps, Period, Realised, Sign
from agentctx.core.agents import AGENTS
from agentctx.core.formats import count, money, percent, plural
from agentctx.views.blocks import Block, Card, Command, Heading, Paragraph

_COST = {"helped": "clearly less", "hurt": "clearly more"}
_EFFECTS = {"ignored": "Not in effect", "removed": "No longer set"}
_SIGNS = {
    "requests_per_prompt": "requests per prompt",
    "rereads_per_request": "re-reads per request",
    "failures_per_request": "failures per request",
}


def follow_ups(result: FollowUps) -> Iterator[Block]:
    if result["follow_ups"][1:] and (total := realised(result)):
        yield Heading(total)
    waiting: defaultdict[str | None, list[FollowUp]] = defaultdict(list)
    for each in result["follow_ups"]:
        replayed = each["realised"]
        if each["in_plan"] and replayed and replayed["effect"] == "not seen yet":
            waiting[each["project"]].append(each)
        else:
            yield follow_up(each)
    yield from (_waiting(fixes) if fixes[1:] else follow_up(fixes[0]) for fixes in waiting.values())


def _waiting(fixes: list[FollowUp]) -> Card:
    """Return one card for the fixes of a plan that have had no occasion to act."""
    first = fixes[0]
    undo = first["undo"].replace(f" undo {first['id']} ", f" undo {PLAN} ", 1)
    body: list[Block] = [
        Paragraph(f"{_applied(first)} No session has given them an occasion to act.")
    ]
    body += (Paragraph(each["title"], lead="- ", quotes=True) for each in fixes)
    title = f"Too early to tell: {len(fixes)} fixes of the plan"
    return Card(title, "", [*body, Command(undo, "To undo the plan")])


def _applied(followed: FollowUp) -> str:
    return f"Applied in {followed['project'] or 'all projects'} on {followed['applied_at'][:10]}."


def realised(result: FollowUps) -> str | None:
    """Return a sentence on what all applied settings have saved, if any has acted."""
    if (usd := result["realised_usd"]) is None:
        return None
    return f"Together, your fixes have {'lost' if usd < 0 else 'saved'} about {money(abs(usd))}."


def follow_up(followed: FollowUp) -> Card:
    replayed = followed["realised"]
    said = [_applied(followed)]
    said += _replayed(replayed, followed) if replayed else _observed(followed)
    body: list[Block] = [Paragraph(" ".join(said), quotes=True)]
    if followed["rig"] and not replayed:
        body.append(Command(followed["rig"], "To prove it"))
    if followed["verdict"] != "helped" or not replayed:
        body.append(Command(followed["undo"], "To undo it"))
    return Card(f"{verdict(followed)}: {followed['title']}", amount(followed), body)


def amount(followed: FollowUp) -> str:
    if not ((replayed := followed["realised"]) and (usd := replayed["saving_usd"])):
        return ""
    return f"lost {money(-usd)}" if usd < 0 else f"saved {money(usd)}"


def verdict(followed: FollowUp) -> str:
    if replayed := followed["realised"]:
        return _EFFECTS.get(replayed["effect"], followed["verdict"].capitalize())
    if followed["verdict"] == "too early to tell" and followed["days_to_next_look"] is None:
        return "No clear change" if followed["interval"] else "No verdict"
    return followed["verdict"].capitalize()


def _replayed(found: Realised, followed: FollowUp) -> Iterator[str]:
    """Yield sentences on whether the setting works, what it saved, and how the work has gone."""
    sessions, usd = plural(found["sessions"], "session"), found["saving_usd"]
    is_move = followed["id"].startswith(MOVE)
    if found["effect"] == "removed":
        gone = "sections are no longer moved" if is_move else "setting is no longer in its file"
        yield f"The {gone}. Undoing it ends this follow-up."
    if is_move and followed["before"]["mean"] and followed["after"]["mean"]:
        before, after = count(followed["before"]["mean"]), count(followed["after"]["mean"])
        yield f"Sessions began with {before} tokens before, and {after} after."
    if not found["sessions"]:
        yield "No session has begun since."
    elif found["effect"] == "ignored" and is_move:
        yield (
            f"{found['sessions_ignored']} of the {sessions} since began with no less. Their branch "
            "may lack the move, or something else has grown."
        )
    elif found["effect"] == "ignored":
        yield (
            f"{found['sessions_ignored']} of the {sessions} since went against the setting. Update "
            "the agent, and look for a flag or a variable that overrides it."
        )
    elif not found["sessions_acted"]:
        yield f"None of the {sessions} since gave it an occasion to act."
    else:
        without = found["cost_usd"] + usd
        yield f"It acted in {found['sessions_acted']} of the {sessions} since."
        yield (
            f"They cost {money(found['cost_usd'])}. Replayed without it and the re-reading that it "
            f"caused, they cost {money(without)}: a {'loss' if usd < 0 else 'saving'} of "
            f"{percent(abs(usd) / without) if without > 0 else money(abs(usd))}."
        )
        if (low := found["saving_low_usd"]) < usd - 0.005 and usd > 0:
            yield f"With three times that re-reading, the saving is {money(low)}."
        yield from _signs(found["signs"])
    if followed["verdict"] == "too early to tell" and found["effect"] in (
        "in effect",
        "not seen yet",
    ):
        yield "A verdict takes at least five sessions, and a clear amount."


def _signs(signs: list[Sign]) -> Iterator[str]:
    known = [each for each in signs if each["before"] is not None and each["after"] is not None]
    for lead, rose in ("Risen, and charged to it", True), ("No clear rise in", False):
        listed = ", ".join(
            f"{_SIGNS[each['name']]} ({each['before']:.3g} before, {each['after']:.3g} after)"
            for each in known
            if each["rose"] == rose
        )
        if listed:
            yield f"{lead}: {listed}." if rose else f"{lead} {listed}."


def _observed(followed: FollowUp) -> Iterator[str]:
    """Yield sentences on the target metric, and on the bill, which may not have followed."""
    before, after, cost = _period(followed["before"]), _period(followed["after"]), followed["cost"]
    yield f"{followed['metric_label'].capitalize()}: {before} before, {after} after."
    if interval := followed["interval"]:
        low, high = map(_number, interval)
        yield f"The change is between {low} and {high} ({followed['confidence']:.0%})."
    old, new = cost["before"]["mean"], cost["after"]["mean"]
    if old is not None and new is not None:
        how = _COST.get(cost["verdict"], "a difference that may be chance")
        yield f"A session cost {money(old)} before and {money(new)} after: {how}."
    if followed["baseline_too_short"]:
        yield "Too few days came before the fix for a verdict."
    elif days := followed["days_to_next_look"]:
        yield f"The next verdict comes after {plural(days, 'more day')} with sessions."
    yield "This is observational: your work may have changed too."
    if (agent := AGENTS.get(followed["agent"] or "")) and not agent.has_runner:
        yield f"The rig cannot run {agent.title}, so it cannot prove this."


def _period(period: Period) -> str:
    if period["mean"] is None:
        return "no sessions"
    sample = f"{plural(period['sessions'], 'session')} on {plural(period['days'], 'day')}"
    return f"{_number(period['mean'])} ({sample})"


def _number(value: float) -> str:
    return f"{value:.3g}" if abs(value) < 100 else count(value)
