"""A transcript's main thread with its text, whichever agent wrote it."""

import math
import os
import sqlite3
from contextlib import ExitStack
from pathlib import Path

from agentctx.core.agents import AGENTS
from agentctx.core.conversation import Conversation
from agentctx.core.errors import AgentctxError
from agentctx.core.formats import either
from agentctx.ingest import parsers
from agentctx.ingest.sources.draft import Draft
from agentctx.ingest.sources.whole_file import Source

_REMEDY = f"Name a session file of {either(agent.title for agent in AGENTS.values())}."


def author(source: Source) -> str | None:
    """Return the agent whose records a file has, if any."""
    readers = ((agent, parsers.conversations(agent)) for agent in AGENTS)
    return next((agent for agent, reader in readers if reader and reader.recognises(source)), None)


def read(path: Path, session: str = "", limit: float = math.inf) -> Conversation:
    """Return the conversation in a file. `session` picks one of a database; else the latest."""
    try:
        if path.exists() and not path.is_file():
            raise AgentctxError(f"{path} is not a regular file. {_REMEDY}")
        with ExitStack() as resources:
            source = Source(os.path.abspath(path), session, resources, limit)
            if (agent := author(source)) and (reader := parsers.conversations(agent)):
                draft = Draft(parsers.tools(agent))
                reader.read(source, draft)
                return draft.finish(agent, source)
    except OSError as error:
        raise AgentctxError(f"Cannot read {path}: {error.strerror or error}. {_REMEDY}") from error
    except sqlite3.Error as error:
        raise AgentctxError(
            f"Cannot read the database {path}: {error}. Close the agent and try again,"
            " or name an intact copy."
        ) from error
    raise AgentctxError(f"{path} is not a transcript: it has no agent's records. {_REMEDY}")
