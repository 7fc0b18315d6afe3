"""A transcript's main thread with its text. Adding an agent takes a file here and a row below."""

import math
import os
import sqlite3
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Protocol

from agentctx.core.conversation import Conversation
from agentctx.core.errors import AgentctxError
from agentctx.ingest.sources.claude import conversation as claude
from agentctx.ingest.sources.codex import conversation as codex
from agentctx.ingest.sources.cursor import conversation as cursor
from agentctx.ingest.sources.draft import Draft
from agentctx.ingest.sources.gemini import conversation as gemini
from agentctx.ingest.sources.opencode import conversation as opencode
from agentctx.ingest.sources.whole_file import Source


class Reader(Protocol):
    def recognises(self, source: Source) -> bool: ...

    @property
    def read(self) -> Callable[[Source, Draft], None]: ...


READERS: dict[str, Reader] = {
    "claude": claude,
    "codex": codex,
    "cursor": cursor,
    "gemini": gemini,
    "opencode": opencode,
}
_REMEDY = "Name a session file of Claude Code, Codex, Gemini CLI, OpenCode or Cursor."


def read(path: Path, session: str = "", limit: float = math.inf) -> Conversation:
    """`session` picks one of a database's sessions; by default, the latest."""
    try:
        if path.exists() and not path.is_file():
            raise AgentctxError(f"{path} is not a regular file. {_REMEDY}")
        with ExitStack() as resources:
            source = Source(os.path.abspath(path), session, resources, limit)
            for agent, reader in READERS.items():
                if reader.recognises(source):
                    draft = Draft()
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
