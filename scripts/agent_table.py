"""What works for each agent, as its row and its folder show. It is docs/reference/agents.md."""

from tempfile import TemporaryDirectory

from agentctx.core.agents import AGENTS
from agentctx.core.caller import Caller
from agentctx.ingest import parsers
from agentctx.ingest.sources import tuning

HEADER = [
    *("Agent", "Key", "Tokens", "`sources --check`", "`handoff`", "`connect`", "`task --target`"),
    *("`fix` changes", "Instruction audit", "Guard", "Skill", "`limits`", "`rig`"),
]
_WISHES = {
    "compaction": tuning.Compact(100_000),
    "output cap": tuning.Cap(8000),
    "cache lifetime": tuning.CacheLifetime("1h"),
    "servers": tuning.ServerOff("any"),
    "skills": tuning.SkillsOff(("any",)),
    "plugins": tuning.PluginOff("any"),
}


def rows():
    for key, agent in AGENTS.items():
        yield [
            *(
                agent.title,
                f"`{key}`",
                "[in part](#what-is-not-recorded)" if agent.omits else "yes",
            ),
            *map(_said, (parsers.totals(key), parsers.conversations(key), agent.mcp)),
            f"`{agent.instructions.file}`" if agent.instructions else "no",
            ", ".join(_settings(key)) or "no",
            *map(_said, (parsers.loading(key), agent.guard, agent.skills)),
            *map(_said, (parsers.limits(key), agent.has_runner)),
        ]


def notes():
    return [agent.omits.note for agent in AGENTS.values() if agent.omits]


def _said(feature):
    return "yes" if feature else "no"


def _settings(key):
    """Return the kinds of setting that the agent has: those to which it answers a wish at all."""
    if not (tuner := parsers.settings(key)):
        return []
    with TemporaryDirectory() as home:
        where = tuning.Where(Caller(home, home, {}), None)
        return [name for name, wish in _WISHES.items() if tuner.change(where, wish) is not None]
