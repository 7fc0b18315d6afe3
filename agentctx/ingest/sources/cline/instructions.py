"""The instruction files that Cline loads. See `loading.Loading`."""

from pathlib import Path

from agentctx.ingest.sources import layers
from agentctx.ingest.sources.loading import Loading
from agentctx.ingest.sources.tuning import Where

_USER = "$CLINE_DIR/rules", "~/Documents/Cline/Rules"  # Folders.
_PROJECT = ".clinerules/*.md", ".cline/rules/*.md"


def loading(where: Where, version: str) -> Loading:
    root, place = Path(where.project or ""), where.caller.place
    user = [path for folder in _USER for path in layers.matching(place(folder), "*.md")]
    rules = [path for pattern in _PROJECT for path in layers.matching(root, pattern)]
    return Loading(
        [Path(place("~/.agents/AGENTS.md")), *user],
        [root / "AGENTS.md", root / ".clinerules", *rules],
        patterns=_PROJECT,
    )
