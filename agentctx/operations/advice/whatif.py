"""What the same history would have cost under a change."""

from typing import Any

from agentctx.advice.replays import Replays
from agentctx.advice.rules.unused import plugin_of
from agentctx.api.whatif import WHATIF, Change, Resets, WhatIf, WhatIfParams
from agentctx.audit import waste
from agentctx.audit.subjects import subject
from agentctx.audit.whatif.replay import Outcome
from agentctx.audit.whatif.scenario import AS_IT_WAS, Scenario
from agentctx.core import clock
from agentctx.core.errors import UsageError
from agentctx.core.totals import dollars
from agentctx.operations.advice.gathering import advice_for, replays_for
from agentctx.operations.advice.instructions import moves_for
from agentctx.operations.base import Context, handles
from agentctx.operations.scoping import AuditQuery
from agentctx.store.database import snapshot

ASSUMPTION = "The agent does the same work, and reads some of it again after each reset."


@handles(WHATIF)
def whatif(context: Context, asked: WhatIfParams) -> WhatIf:
    change = asked.change
    for model in change.get("model"), change.get("subagent_model"):
        if model is not None and not context.prices.rates_for(model, "", clock.now(), 0):
            raise UsageError(
                f"There is no price for the model {model!r}. Give its full id, such as "
                "claude-sonnet-4-6, or add it under [prices] in the settings."
            )
    query = AuditQuery(context, asked.scope)
    query.prepare()
    with snapshot(context.db):
        agents = replays_for(query, found := query.sessions())
        stats = query.collector.total(found, query.selection)
        profiles = [profile for each in agents for profile in each.profiles]
        parts = {name for each in profiles for name in (*each.parts, *each.used)}
        scenario, unseen = _scenario(change, parts)
        moving = moves_for(query, agents) if change.get("move_instructions") else {}
        own = {each: scenario.plus(moving.get(each, AS_IT_WAS)) for each in agents}
        usual, low = (
            sum((each.as_it_was(own[each], end) for each in agents), Outcome())
            for end in (False, True)
        )
        now = [each.saving(own[each]) for each in agents]
        dropped = {subject("server", name) for name in change.get("drop_mcp", ())}
        calls = (each for each in waste.entries(stats, "called") if each.subject in dropped)
        return {
            **query.frame(empty=not found),
            "actual_usd": dollars(usual.actual),
            "replayed_usd": dollars(usual.replayed),
            "saving_usd": dollars(usual.actual - usual.replayed),
            "saving_low_usd": dollars(usual.actual - max(usual.replayed, low.replayed)),
            "saving_now_usd": dollars(sum(each.usual for each in now)),
            "saving_now_low_usd": dollars(sum(each.low for each in now)),
            "basis": "estimated",
            "assumption": ASSUMPTION,
            "change": change,
            "requests": usual.requests,
            "unpriced_requests": usual.unpriced_requests,
            "results_capped": usual.results_capped,
            "compactions_added": usual.compactions_added,
            "compactions_avoided": usual.compactions_avoided,
            "fresh_starts": usual.fresh_starts,
            "breaks_avoided": usual.breaks_avoided,
            "breaks_added": usual.breaks_added,
            "dropped_calls": sum(each.occurrences for each in calls),
            "mcp_servers": sorted(n[4:] for n in parts if n.startswith("mcp:") and n != "mcp:*"),
            "unseen": unseen,
            "resets": [_resets(each, scenario) for each in agents] if scenario.compact_at else [],
            "advice": None if change else advice_for(query).advised(),
        }


def _scenario(change: Change, parts: set[str]) -> tuple[Scenario, list[str]]:
    """Return the scenario, and the names that it leaves out which match none of these parts."""
    levers: dict[str, Any] = dict(change)
    levers.pop("move_instructions", None)  # It differs from agent to agent.
    named = {
        f"{kind}:{name}"
        for kind in ("mcp", "skill", "agent")
        for name in levers.pop(f"drop_{kind}", ())
    }
    unseen = named - parts
    for plugin in levers.pop("drop_plugin", ()):
        own = {part for part in parts if plugin_of(part, [plugin])}
        named |= own
        if not own:
            unseen.add(f"plugin:{plugin}")
    return Scenario(drop=frozenset(named), **levers), sorted(unseen)


def _resets(replays: Replays, scenario: Scenario) -> Resets:
    cost, lowest = replays.habits.compaction, replays.agent.compaction.lowest
    return {
        "agent": replays.agent.key,
        "threshold": scenario.compact_at and max(scenario.compact_at, lowest),
        "own_compactions": replays.habits.compactions,
        "summary_tokens": cost.summary,
        "reread_tokens": cost.reread,
        "reread_requests": cost.requests,
    }
