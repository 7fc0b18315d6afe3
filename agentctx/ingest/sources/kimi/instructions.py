"""The instruction files that Kimi Code loads. See `loading.Loading`."""

from pathlib import Path

from agentctx.ingest.sources.loading import Loading
from agentctx.ingest.sources.tuning import Where

_NAME = "AGENTS.md"


def loading(where: Where, version: str) -> Loading:
    root = Path(where.project or "")
    user = f"$KIMI_CODE_HOME/{_NAME}", f"~/.agents/{_NAME}"
    return Loading(
        [Path(where.caller.place(each)) for each in user],
        [root / ".kimi-code" / _NAME, root / _NAME],
    )
