"""The instruction files that Gemini CLI loads. See `loading.Loading`."""

from pathlib import Path

from agentctx.ingest.sources.gemini.settings import configuration
from agentctx.ingest.sources.loading import Loading
from agentctx.ingest.sources.tuning import Where

_NAME, _SETTING = "GEMINI.md", ("context", "fileName")


def loading(where: Where, version: str) -> Loading:
    config, root = configuration(where), Path(where.project or "")
    given = config.strongest(list, *_SETTING) or [config.strongest(str, *_SETTING)]
    names = [*(Path(each).name for each in given if each and isinstance(each, str)), _NAME]
    return Loading(
        [Path(where.caller.place(f"$GEMINI_CLI_HOME/.gemini/{name}")) for name in names],
        [root / name for name in names],
        import_depth=5,
        imports_beside_link=True,
        nested=names,
    )
