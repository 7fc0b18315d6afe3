"""The instruction files that Claude Code loads. See `loading.Loading`."""

import os
import re
from contextlib import suppress
from pathlib import Path

from agentctx.connect.agents import claude_files
from agentctx.core.confinement import open_regular
from agentctx.core.errors import AgentctxError
from agentctx.core.text_files import text_of
from agentctx.ingest.sources import layers
from agentctx.ingest.sources.loading import Loading, first_of
from agentctx.ingest.sources.tuning import Where

_NAMES = "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"
_RULES = ".claude/rules"
_STANDS_IN_SINCE = "2.1.358"  # The first version that was seen to fall back on AGENTS.md.
_HAS_PATHS = re.compile(r"---[ \t]*\n(?:(?!---).*\n)*paths *:")


def loading(where: Where, version: str) -> Loading:
    folder, root = claude_files(where.caller).folder, Path(where.project or "")
    user = [folder / _NAMES[0], *_unconditional(folder / "rules")]
    every = (each / name for each in (*reversed(root.parents), root) for name in _NAMES)
    named = [path for path in every if path != user[0]]
    stands_in = not first_of(named) and not layers.too_old("", version, _STANDS_IN_SINCE)
    return Loading(
        user,
        [*([root / "AGENTS.md"] if stands_in else named), *_unconditional(root / _RULES)],
        stands_in,
        drops_comments=True,
        import_depth=4,
        # A CLAUDE.md in a subfolder would hide AGENTS.md from sessions that start there.
        nested=("AGENTS.md",) if stands_in else _NAMES[:1],
        rules=_RULES,
    )


def _unconditional(folder: Path) -> list[Path]:
    """Return the rules that have no `paths` in their front matter."""
    found = []
    for below, _, names in os.walk(folder) if not os.path.islink(folder) else ():
        for path in (Path(below, name) for name in names if name.endswith(".md")):
            with (
                suppress(OSError, AgentctxError),
                open_regular(Path(os.path.realpath(path))) as file,
            ):
                if not _HAS_PATHS.match(text_of(file.read(8192))):
                    found.append(path)
    return sorted(found)
