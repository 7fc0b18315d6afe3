"""Turning off the plugins, connectors, MCP servers and skills that are loaded and never used."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from agentctx.advice.actions import Lever
from agentctx.advice.advice import Advice
from agentctx.advice.evidence import Evidence
from agentctx.advice.replays import Replays
from agentctx.advice.rules.settings import is_worth, with_setting
from agentctx.audit.whatif.scenario import Scenario
from agentctx.audit.whatif.tracing import ANY_SERVER
from agentctx.connect.entry import NAME
from agentctx.core.formats import plural
from agentctx.ingest.sources.tuning import ConnectorsOff, PluginOff, ServerOff, SkillsOff, Wish

UNUSED_IN = 3  # Sessions. The part must also be in one of the latest as many.
WORTH = 0.0005
CONNECTOR = "mcp:claude_ai_"
BUILT_IN = "mcp:ide"  # The link to the editor, which works without being called.
OUR_SKILL = f"skill:{NAME}"  # It is there for the rare day on which the user asks about the bill.
_PLAIN = re.compile(r"[\w-]+", re.A)  # A name that can be part of an id.


def plugin_of(part: str, plugins: Collection[str]) -> str | None:
    """Return the plugin among these that a server, a skill or a kind of subagent comes from."""
    kind, _, name = part.partition(":")
    start = "plugin_{}_" if kind == "mcp" else "{}:"
    return next((each for each in plugins if name.startswith(start.format(each))), None)


class _Parts:
    def __init__(self, evidence: Evidence, replays: Replays) -> None:
        self.evidence, self.replays = evidence, replays
        recent = (each for h in replays.histories for each in h.profiles[-UNUSED_IN:])
        self.loaded = sorted({part for profile in recent for part in profile.parts})
        self.used = {name for profile in replays.profiles for name in profile.used}
        self._alike = Counter(profile.parts for profile in replays.profiles)
        self.here = "in all projects" if replays.where.project is None else "in this project"

    def is_idle(self, part: str) -> bool:
        """Return whether nothing shows the part in use. A plugin's part has a short name too."""
        kind, _, name = part.partition(":")
        if kind == "mcp" and (ANY_SERVER in self.used or part == BUILT_IN):
            return False
        return part != OUR_SKILL and self.used.isdisjoint(
            (part, f"{kind}:{name.rpartition(':')[2]}")
        )

    def sessions_with(self, parts: list[str]) -> int:
        return sum(count for loaded, count in self._alike.items() if not loaded.isdisjoint(parts))

    def advice(
        self, id: str, what: str, parts: list[str], wish: Wish, risk: str, listing: str = ""
    ) -> Advice | None:
        replays, sessions = self.replays, self.sessions_with(parts)
        if sessions < UNUSED_IN:
            return None
        if not is_worth(saving := replays.saving(Scenario(drop=frozenset(parts))), replays, WORTH):
            return None
        evidence = f"Loaded in {plural(sessions, 'session')}, and never used{listing}."
        found = self._unpriced(id, what, evidence, sessions, risk)
        priced = found._replace(saving=saving, is_safe=True)
        lever = Lever("drop", parts=tuple(parts))
        return with_setting(priced, self.evidence, replays, wish, lever, "startup_context")

    def unlogged_server(self, name: str) -> Advice | None:
        """Return advice without a price, for an agent that does not log what it loads."""
        sessions = len(self.replays.profiles)
        found = self._unpriced(
            f"disable-mcp-{name}",
            f"the MCP server {self.evidence.named([name])}",
            f"It is configured, and none of {plural(sessions, 'session')} called it. The "
            "transcripts show neither whether those had it yet, nor what its tools take up.",
            sessions,
            "Its tools are gone until you undo this.",
        )
        wish, lever = ServerOff(name), Lever("drop", parts=(f"mcp:{name}",))
        return with_setting(found, self.evidence, self.replays, wish, lever, "startup_context")

    def _unpriced(self, id: str, what: str, evidence: str, sessions: int, risk: str) -> Advice:
        is_server = id.startswith(("disable-mcp", "disable-connectors"))
        return Advice(
            f"Disable {what} for {self.replays.agent.title} {self.here}",
            evidence,
            "Turn it off, so that no request carries it.",
            "",
            sessions,
            "session",
            risk=risk,
            id=id,
            answers=("unused-mcp-servers",) if is_server else ("heavy-startup",),
            is_private=id.count("-") > 1,
        )


def unused(evidence: Evidence, replays: Replays) -> Iterator[Advice | None]:
    parts, settings = _Parts(evidence, replays), replays.in_force
    off, gone = settings.off, "Its tools are gone until you undo this."
    left = [part for part in parts.loaded if not plugin_of(part, off.plugins)]
    for name, plugin in settings.plugins.items():
        own = [part for part in left if plugin_of(part, [name])]
        is_used = any(plugin_of(each, [name]) for each in parts.used)
        if is_used or plugin.works_unseen or not _PLAIN.fullmatch(name):
            continue
        what, risk = f"the plugin {evidence.named([name])}", "Its commands go with it."
        id, is_idle = f"disable-plugin-{name}", own and all(map(parts.is_idle, own))
        if is_idle and (found := parts.advice(id, what, own, PluginOff(name), risk)):
            left = [part for part in left if part not in own]
            yield found

    connectors = [part for part in left if part.startswith(CONNECTOR)]
    if off.connectors:
        left = [part for part in left if part not in connectors]
    elif connectors[1:] and not any(n.startswith((CONNECTOR, ANY_SERVER)) for n in parts.used):
        names = f": {evidence.named([part.removeprefix(CONNECTOR) for part in connectors])}"
        what, risk = "the claude.ai connectors", "Their tools are gone until you undo this."
        left = [part for part in left if part not in connectors]
        yield parts.advice("disable-connectors", what, connectors, ConnectorsOff(), risk, names)

    idle = [part.partition(":")[::2] for part in left if parts.is_idle(part)]
    for name in (name for kind, name in idle if kind == "mcp" and name not in off.servers):
        if _PLAIN.fullmatch(name):
            what = f"the MCP server {evidence.named([name])}"
            yield parts.advice(f"disable-mcp-{name}", what, [f"mcp:{name}"], ServerOff(name), gone)

    skills = [n for kind, n in idle if kind == "skill" and ":" not in n and n not in off.skills]
    if skills := [name for name in skills if parts.sessions_with([f"skill:{name}"]) >= UNUSED_IN]:
        yield parts.advice(
            "disable-skills",
            plural(len(skills), "skill"),
            [f"skill:{name}" for name in skills],
            SkillsOff(tuple(skills)),
            "The agent no longer knows of them, so it cannot choose one by itself.",
            f": {evidence.named(skills)}",
        )
    if not replays.agent.logs_servers and len(replays.profiles) >= UNUSED_IN:
        yield from map(parts.unlogged_server, _never_called(replays, parts.used))


def _never_called(replays: Replays, used: set[str]) -> Iterator[str]:
    """Yield the configured servers that no call may have gone to. Logs shorten their names.

    Ours is left out: `setup` adds it just before the first audit, whose sessions never had it.
    """
    called = [re.sub(r"\W", "_", name[4:]) for name in used if name.startswith("mcp:")]
    for name in () if ANY_SERVER in used else sorted(set(replays.in_force.servers) - {NAME}):
        is_called = any(re.sub(r"\W", "_", name).startswith(each) for each in called)
        if _PLAIN.fullmatch(name) and not is_called and name not in replays.in_force.off.servers:
            yield name
