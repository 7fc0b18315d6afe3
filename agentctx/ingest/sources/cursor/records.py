"""The parts of Cursor's transcripts that we use, and who wrote what in its user messages."""

from collections.abc import Iterator
from typing import Any

from agentctx.core.conversation import Kind
from agentctx.ingest.sources.authorship import Piece, peel
from agentctx.ingest.sources.fields import Record
from agentctx.ingest.sources.tools import Tools

TOOLS = Tools(
    {
        "read": "ReadFile read_file_v2",
        "search": "list_dir_v2 rg ripgrep_raw_search glob_file_search file_search codebase_search"
        " SemanticSearch",
        "edit": "StrReplace edit_file edit_file_v2 search_replace Delete delete_file EditNotebook"
        " ApplyPatch",
        "shell": "run_terminal_cmd run_terminal_command run_terminal_command_v2",
        "agent": "task_v2",
    },
    {
        "path": "target_file targetFile relativeWorkspacePath",
        "folder": "working_directory",
        "start": "start_line_one_indexed",
        "end": "end_line_one_indexed_inclusive",
    },
)
_TAGS: dict[str, Kind] = dict.fromkeys(
    """timestamp user_info attached_files system_reminder system_notification git_status
    open_and_recently_viewed_files additional_data image_files project_layout agent_skills
    agent_transcripts manually_attached_skills cursor_commands external_links""".split(),
    "injected",
)
_TAGS["rules"] = "instructions"


class Block(Record):
    type: str = ""
    text: str | None = None
    name: str = ""
    input: Any = None


class Message(Record):
    content: str | list[Block] | None = None


class Line(Record):
    type: str = ""
    role: str = ""
    message: Message | None = None

    def blocks(self) -> list[Block]:
        content = self.message.content if self.message else None
        return [Block(text=content)] if isinstance(content, str) else content or []


def classify(text: str) -> Iterator[Piece]:
    """Yield the pieces of a user message, each with who wrote it."""
    for kind, piece in peel(text, _TAGS):
        before, _, rest = piece.partition("<user_query>")
        query, closed, after = rest.rpartition("</user_query>")
        if kind == "typed" and closed:
            yield "injected", before
            yield "typed", query.removeprefix("\n").removesuffix("\n")
            yield "injected", after
        else:
            yield kind, piece
