"""The instruction files that OpenCode loads. See `loading.Loading`."""

from pathlib import Path

from agentctx.ingest.sources import layers
from agentctx.ingest.sources.loading import Loading, first_of
from agentctx.ingest.sources.opencode.configuration import Configuration
from agentctx.ingest.sources.tuning import Where

_NAME, _STAND_IN = "AGENTS.md", "CLAUDE.md"  # Only version 1 takes the second.


def loading(where: Where, version: str) -> Loading:
    return loaded(Configuration(where, version))


def loaded(config: Configuration) -> Loading:
    """Return what is loaded under this configuration, which may be that of a fork."""
    where, root = config.where, Path(config.where.project or "")
    user = Path(where.caller.place(f"$XDG_CONFIG_HOME/{config.key}/{_NAME}"))
    patterns = [
        each
        for each in config.layers.items(str, "instructions")
        if not each.startswith(("/", "~")) and ".." not in each and "\0" not in each
    ]
    listed = [path for pattern in patterns for path in layers.matching(root, pattern)]
    if config.second:
        own = [folder / _NAME for folder in (root, *root.parents)]
        return Loading([user], own + listed, patterns=patterns, nested=(_NAME,))
    own = first_of([root / _NAME, root / _STAND_IN])
    return Loading(
        first_of([user, Path(where.caller.home, ".claude", _STAND_IN)]),
        own + listed,
        own == [root / _STAND_IN],
        patterns,
        nested=(_NAME, _STAND_IN),
    )
