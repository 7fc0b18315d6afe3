"""The instruction files that pi loads. See `loading.Loading`."""

from pathlib import Path

from agentctx.ingest.sources.loading import Loading, first_of
from agentctx.ingest.sources.tuning import Where

_NAMES = "AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"


def loading(where: Where, version: str) -> Loading:
    root, home = Path(where.project or ""), Path(where.caller.location("PI_CODING_AGENT_DIR"))
    user, own, *above = (
        first_of(folder / name for name in _NAMES) for folder in (home, root, *root.parents)
    )
    is_stand_in = any(path.stem == "CLAUDE" for path in own)
    return Loading(user, [path for found in (own, *above) for path in found], is_stand_in)
