"""The instruction files that Codex loads. It loads none on demand. See `loading.Loading`."""

from pathlib import Path

from agentctx.ingest.sources.codex.settings import configuration
from agentctx.ingest.sources.loading import Loading, first_of
from agentctx.ingest.sources.tuning import Where

_NAMES = "AGENTS.override.md", "AGENTS.md"
_MOST_BYTES = 32 * 1024


def loading(where: Where, version: str) -> Loading:
    config, root = configuration(where), Path(where.project or "")
    others = config.strongest(list, "project_doc_fallback_filenames") or ()
    most = config.strongest(int, "project_doc_max_bytes")
    return Loading(
        first_of(Path(where.caller.place(f"$CODEX_HOME/{name}")) for name in _NAMES),
        first_of(root / Path(str(name)).name for name in (*_NAMES, *others)),
        most_bytes=_MOST_BYTES if most is None else max(0, most),
    )
