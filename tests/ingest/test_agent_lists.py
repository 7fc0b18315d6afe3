"""The lists that docs/adding-an-agent.md names all have the same agents."""

from typing import get_args

from agentctx.cli import declarations
from agentctx.cli.commands import connect, usage
from agentctx.connect.agents import configs
from agentctx.core import caller, setting_meanings, settings
from agentctx.ingest import conversations, discovery
from agentctx.ingest.sources import PARSERS
from agentctx.tui import view


def choices(verb, flags):
    return next(each.choices for each in declarations.parameters(verb) if each.flags == flags)


def test_an_agent_with_a_parser_is_known_everywhere(home):
    asking = caller.current()
    roots = discovery.roots(asking, settings.load(home.folders.settings, asking))
    lists = {
        "conversations": set(conversations.READERS),
        "discovery": {root.agent for root in roots},
        "configs": set(configs(asking)),
        "settings": set(get_args(settings.Agent)),
        "meanings": set(setting_meanings._AGENTS),
        "--agent": set(choices(usage.usage, ("--agent",))),
        "connect": set(choices(connect.connect, ())) - {"all"},
        "dashboard": set(view.AGENTS) - {None},
    }
    assert lists == {name: set(PARSERS) for name in lists}
