"""The settings worth changing, found by replaying a project's Claude Code sessions under each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Literal

from agentctx.audit.ledger import ThreadCosts
from agentctx.audit.sessions import Replayed
from agentctx.audit.whatif import Outcome, Scenario, replay
from agentctx.core.formats import plural
from agentctx.core.prices import PriceTable
from agentctx.core.totals import dollars
from agentctx.remedies.offer import Offer, Setting

SHELL_CAP = 8000  # Characters. Claude Code puts longer output in a file,
PREVIEW = 700  # and shows the model about this many tokens of it.
WORTHWHILE = 0.01  # Of the sessions' cost. A smaller saving is not offered.
UNUSED_IN = 3  # Sessions. The server must also be in one of the latest as many.
LIFETIMES: tuple[Literal["1h"], Literal["5m"]] = "1h", "5m"


class Survey:
    """Takes sessions oldest first, one at a time, so that only one is ever in memory."""

    def __init__(self, prices: PriceTable) -> None:
        self._prices = prices
        self._shell = Outcome()
        self._lifetimes = {ttl: Outcome() for ttl in LIFETIMES}
        self._dropped: defaultdict[str, Outcome] = defaultdict(Outcome)
        self._loaded: list[set[str]] = []
        self._called: set[str] = set()
        self._reads_resources = False  # The store does not say from which server.

    def add(self, replayed: Replayed) -> None:
        self._loaded.append(set())
        for thread in replayed.threads:
            account = thread.costs
            calls = thread.timeline.calls.values()
            self._called |= {call.server for call in calls}
            self._reads_resources |= any(call.tool == "ReadMcpResourceTool" for call in calls)
            replay(_long_output(account), Scenario(cap_result=PREVIEW), self._prices, self._shell)
            for ttl in LIFETIMES if thread.timeline.main else ():  # Subagents have their own.
                replay(account, Scenario(cache_ttl=ttl), self._prices, self._lifetimes[ttl])
            for name in {piece.server for piece in account.slices if piece.server} - self._called:
                self._loaded[-1].add(name)
                replay(account, Scenario(drop_mcp=(name,)), self._prices, self._dropped[name])

    def offers(self, servers: dict[str, Any]) -> list[Offer]:
        """`servers` are those that the user has configured, by name."""
        least = dollars(self._shell.actual) * WORTHWHILE
        found = [self._cap(), *self._cache(), *self._unused(servers)]
        return [offer for offer in found if (offer.saving_usd or 0) > least]

    def _cap(self) -> Offer:
        return Offer(
            "cap-shell-output",
            "setting",
            f"Cap shell output at {SHELL_CAP:,} characters",
            f"{plural(self._shell.counts['results_capped'], 'result')} ran longer.",
            "Longer output goes to a file, which may take the agent another turn to read.",
            "result_tokens",
            _saving(self._shell),
            "what-if",
            Setting(["bashOutputMaxChars"], SHELL_CAP),
            arm={"env": {"BASH_MAX_OUTPUT_LENGTH": str(SHELL_CAP)}, "runners": ["claude"]},
        )

    def _cache(self) -> Iterator[Offer]:
        for ttl, outcome in self._lifetimes.items():
            longer = ttl == "1h"
            breaks = outcome.counts["breaks_avoided" if longer else "breaks_added"]
            yield Offer(
                f"cache-ttl-{ttl}",
                "setting",
                f"Keep the cache for {'an hour' if longer else 'five minutes'}",
                f"{plural(breaks, 'pause')} of 5 to 60 minutes "
                + ("lost the cache." if longer else "made use of the one-hour cache."),
                "Every write to the cache costs 60% more, which only pauses repay."
                if longer
                else "Writes cost less, but any pause of over five minutes rebuilds the cache.",
                "context_price",
                _saving(outcome),
                "what-if",
                Setting(["promptCacheTtl"], ttl),
                arm={"env": {"CLAUDE_CODE_PROMPT_CACHE_TTL": ttl}, "runners": ["claude"]},
            )

    def _unused(self, servers: dict[str, Any]) -> Iterator[Offer]:
        if self._reads_resources:
            return
        sessions = Counter(name for names in self._loaded for name in names)
        # Tool names spell a server with underscores where its own name has punctuation.
        spelt = {re.sub(r"[^\w-]", "_", name, flags=re.A): name for name in servers}
        for name in sorted(set().union(*self._loaded[-UNUSED_IN:]) - self._called):
            if sessions[name] < UNUSED_IN or not re.fullmatch(r"[\w-]+", name, re.A):
                continue
            own = spelt.get(name)
            yield Offer(
                f"disable-mcp-{name}",
                "setting",
                f"Disable the MCP server {name} in this project",
                f"It was loaded in {plural(sessions[name], 'session')}, and never called.",
                "Its tools are gone here until you undo this. Other projects keep them.",
                "startup_context",
                _saving(self._dropped[name]),
                "what-if",
                Setting(["deniedMcpServers"], {"serverName": own}, True)
                if own
                else Setting(["permissions", "deny"], f"mcp__{name}", True),
                arm=_with_server(name, servers[own]) if own else None,
            )


def ranked(offers: Iterable[Offer]) -> list[Offer]:
    """A ceiling is no forecast, so it comes after every estimate."""
    return sorted(offers, key=lambda offer: (offer.basis == "ceiling", -(offer.saving_usd or 0)))


def _long_output(account: ThreadCosts) -> ThreadCosts:
    long = [p for p in account.slices if p.call and p.call.tool == "Bash" and p.chars > SHELL_CAP]
    return replace(account, slices=long)


def _saving(outcome: Outcome) -> float:
    return dollars(outcome.actual - outcome.replayed)


def _with_server(name: str, entry: Any) -> dict[str, Any] | None:
    """The referee's baseline has no servers, so the arm is the one that has it."""
    if not isinstance(entry, dict) or "command" not in entry:
        return None
    return {"mcp": {name: {key: entry[key] for key in ("command", "args", "env") if key in entry}}}
