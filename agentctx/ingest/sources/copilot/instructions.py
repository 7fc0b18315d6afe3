"""The instruction files that Copilot CLI loads. See `loading.Loading`.

Those in `.github/instructions` are left out, as each says for itself when it applies.
"""

from pathlib import Path

from agentctx.ingest.sources.loading import Loading
from agentctx.ingest.sources.tuning import Where

_OWN, _SHARED = "copilot-instructions.md", ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


def loading(where: Where, version: str) -> Loading:
    root = Path(where.project or "")
    return Loading(
        [Path(where.caller.place(f"$COPILOT_HOME/{_OWN}"))],
        [root / ".github" / _OWN, *(root / name for name in _SHARED)],
        is_stand_in=True,  # It has no say in where the text of other agents' files goes.
        import_depth=1,
    )
