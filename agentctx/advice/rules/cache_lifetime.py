"""The lifetime of the cache that suits the user's pauses, for the main thread and for subagents."""

from collections.abc import Iterator

from agentctx.advice.actions import Lever
from agentctx.advice.advice import Advice
from agentctx.advice.evidence import Evidence
from agentctx.advice.replays import Replays
from agentctx.advice.rules.settings import is_worth, with_setting
from agentctx.audit.whatif.scenario import Lifetime, Scenario
from agentctx.core.formats import plural
from agentctx.ingest.sources.tuning import CacheLifetime

WORTH = 0.01
_OTHER: dict[Lifetime | None, Lifetime] = {"5m": "1h", "1h": "5m"}


def cache_lifetime(evidence: Evidence, replays: Replays) -> Iterator[Advice | None]:
    if wanted := _OTHER.get(replays.now.cache_ttl):
        yield _advice(evidence, replays, wanted, subagents=False)
    if wanted := _OTHER.get(replays.now.subagent_cache_ttl):
        yield _advice(evidence, replays, wanted, subagents=True)


def _advice(evidence: Evidence, replays: Replays, ttl: Lifetime, subagents: bool) -> Advice | None:
    scenario = Scenario(subagent_cache_ttl=ttl) if subagents else Scenario(cache_ttl=ttl)
    if not is_worth(saving := replays.saving(scenario), replays, WORTH):
        return None
    longer, whose = ttl == "1h", "subagents'" if subagents else f"{replays.agent.title}'s"
    pauses = abs(saving.outcome.breaks_avoided - saving.outcome.breaks_added)
    advice = Advice(
        f"Keep {whose} cache for {'an hour' if longer else 'five minutes'}",
        f"{plural(pauses, 'pause')} of 5 to 60 minutes "
        + ("lost the cache." if longer else "made use of the one-hour cache."),
        "Change how long the provider keeps the context cached.",
        "",
        pauses,
        "pause",
        risk="Every write to the cache costs 60% more, which only pauses repay."
        if longer
        else "Writes cost less, but any pause of over five minutes rebuilds the cache.",
        id=f"subagent-cache-ttl-{ttl}" if subagents else f"cache-ttl-{ttl}",
        answers=("idle-cache-rebuilds",) if longer else (),
        saving=saving,
        is_safe=True,
    )
    lever = Lever("subagent_cache_ttl" if subagents else "cache_ttl", ttl)
    wish = CacheLifetime(ttl, subagents)
    return with_setting(advice, evidence, replays, wish, lever, "context_price")
