"""An agent is one row of core/agents.py and one folder."""

import ast
from pathlib import Path

import agentctx
from agentctx.core.agents import AGENTS
from agentctx.ingest import parsers

SOURCE = Path(agentctx.__file__).parent
# These name programs that answer as a model or run a trial, which happen to be agents too.
OTHER_LISTS = {"models/table.py", "models/discovery.py"}
OTHER_LISTS |= {"ingest/sampling/vocabulary.py"}  # And this names families of models.


def test_each_row_has_its_folder_and_each_folder_its_row():
    folders = {path.parent.name for path in SOURCE.glob("ingest/sources/*/__init__.py")}
    assert folders == set(AGENTS)
    for agent in AGENTS:
        parts = parsers.places(agent).holds, parsers.parse(agent), parsers.tools(agent).call
        assert all(map(callable, parts))


def test_no_other_module_lists_the_agents():
    """A module may be about one agent or two. Three in its strings make a list."""
    listing = set()
    for path in SOURCE.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = [n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings]
        words = {
            word.strip(",.") for text in texts if isinstance(text, str) for word in text.split()
        }
        if sum(bool({agent.key, agent.title.split()[0]} & words) for agent in AGENTS.values()) > 2:
            listing.add(str(path.relative_to(SOURCE)))
    assert listing - OTHER_LISTS == {"core/agents.py"}
