"""How an agent runs now, as a scenario. Savings are measured from there, and not from the past."""

import re
from collections import Counter
from collections.abc import Sequence

from agentctx.advice.profiles import Profile
from agentctx.audit import cache
from agentctx.audit.whatif.habits import release
from agentctx.audit.whatif.replay import highest_context
from agentctx.audit.whatif.scenario import Lifetime, Scenario
from agentctx.core import clock, model_names
from agentctx.core.agent_traits import Agent
from agentctx.core.prices import PriceTable
from agentctx.ingest.sources.tuning import InForce

LATEST = 5  # Sessions that show how the agent runs now.


def present(
    agent: Agent,
    profiles: Sequence[Profile],
    elsewhere: Sequence[Profile],
    settings: InForce,
    prices: PriceTable,
) -> Scenario:
    """Return the changes that would bring a project's sessions up to date.

    `profiles` are those sessions, and `elsewhere` the agent's later ones in any project, since an
    update reaches all projects. Both are oldest first.
    """
    latest, newest = profiles[-LATEST:], [*profiles, *elsewhere][-1]
    successors = _successors(profiles, elsewhere)
    model = successors.get(latest[-1].model, latest[-1].model)
    cheaper = {old: new for old, new in successors.items() if is_cheaper(new, old, prices)}
    alike = [each for each in (*latest, *elsewhere) if each.model == model]
    return Scenario(
        compact_at=_threshold(agent, settings, alike, model, newest.version),
        cap_output=settings.cap,
        cache_ttl=settings.cache_ttl or _lifetime(latest, main=True),
        subagent_cache_ttl=settings.subagent_cache_ttl or _lifetime(profiles, main=False),
        successors=tuple(sorted(cheaper.items())),
        fast=False if _has_left_fast_mode(profiles) else None,
    )


def is_cheaper(model: str, other: str, prices: PriceTable) -> bool:
    """Return whether a typical request costs less with `model`. Both must have a price."""
    rates = [prices.rates_for(each, "", clock.now(), 0) for each in (model, other)]
    costs = [100 * each.cache_read + 2 * each.cache_write + each.output for each in rates if each]
    return len(costs) == len(rates) and costs[0] < costs[1]


def _family(model: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[a-z]+", model_names.bare(model.lower())))


def _successors(profiles: Sequence[Profile], elsewhere: Sequence[Profile]) -> dict[str, str]:
    """Return for each model the one that is used in its place now, where that is another.

    It is the latest of its family. A family that the latest sessions lack gives way to their model.
    """
    latest = profiles[-LATEST:]
    newest = {_family(each.model): each.model for each in (*latest, *elsewhere)}
    usual = Counter(each.model for each in latest).most_common(1)[0][0]
    found = {
        model: newest.get(_family(model)) or newest[_family(usual)]
        for model in {each.model for each in profiles}
    }
    return {old: new for old, new in found.items() if old != new}


def _threshold(
    agent: Agent, settings: InForce, latest: Sequence[Profile], model: str, version: str
) -> int | None:
    """Return the context at which the agent compacts now, if that is known."""
    if settings.threshold or settings.never_compacts:
        return settings.threshold
    seen = [c.before for each in latest for c in each.compactions if not c.by_hand]
    known = [max(seen)] if seen else []
    since, models, default = agent.compaction.newer_default
    if default and release(version) >= since and re.search(models, model):
        known.append(default)
    peak = max((each.peak for each in latest if each.version == version), default=0)
    return min((t for t in known if peak <= highest_context(t, agent.compaction)), default=None)


def _lifetime(profiles: Sequence[Profile], main: bool) -> Lifetime | None:
    seen = [each.lifetimes[main] for each in profiles if main in each.lifetimes]
    names: dict[int, Lifetime] = {cache.SHORT_TTL: "5m", cache.LONG_TTL: "1h"}
    return names.get(seen[-1]) if seen else None


def _has_left_fast_mode(profiles: Sequence[Profile]) -> bool:
    fast = [each.is_fast for each in profiles]
    return any(fast) and not any(fast[-LATEST:])
