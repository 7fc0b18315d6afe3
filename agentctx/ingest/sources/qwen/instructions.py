"""The instruction files that Qwen Code loads. See `loading.Loading`."""

from pathlib import Path

from agentctx.ingest.sources.loading import Loading
from agentctx.ingest.sources.qwen.settings import configuration
from agentctx.ingest.sources.tuning import Where

_NAMES, _SETTING = ["QWEN.md", "AGENTS.md"], ("context", "fileName")


def loading(where: Where, version: str) -> Loading:
    config, root = configuration(where), Path(where.project or "")
    given = config.strongest(list, *_SETTING) or [config.strongest(str, *_SETTING)]
    names = [Path(each).name for each in given if each and isinstance(each, str)] or _NAMES
    return Loading(
        [Path(where.caller.place(f"$QWEN_HOME/{name}")) for name in names],
        [*(root / name for name in names), root / ".qwen/QWEN.local.md"],
        import_depth=5,
        imports_beside_link=True,
    )
