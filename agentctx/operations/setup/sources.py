"""Where transcripts are read from."""

import os

from agentctx.api.base import ACKNOWLEDGE_SKIPS, Reply, SkipIds
from agentctx.api.sources import SOURCES, Root, Sources, SourcesParams
from agentctx.core.projects import storable
from agentctx.ingest import discovery
from agentctx.operations.base import Context, handles
from agentctx.operations.spend import gaps
from agentctx.store import database, read_offsets


@handles(SOURCES)
def sources(context: Context, asked: SourcesParams) -> Sources:
    report, roots = context.catch_up(asked.reingest), list(map(_root, context.roots))
    return {
        **Reply(),
        **report,
        "roots": roots,
        "not_recorded": gaps.omitted({root["agent"] for root in roots if root["transcripts"]}),
        "store": storable(str(context.store)),
        "settings": storable(str(context.folders.settings)),
    }


def _root(root: discovery.Root) -> Root:
    files = discovery.scan([root]).files.values()
    return {
        "agent": root.agent,
        "path": storable(root.path),
        "exists": os.path.exists(root.path),
        "transcripts": len(files),
        "bytes": sum(file.size for file in files),
    }


@handles(ACKNOWLEDGE_SKIPS)
def acknowledge_skips(context: Context, asked: SkipIds) -> Reply:
    """Note that the user has been told of these skips, so that no command repeats the warning."""
    if not isinstance(context.db, database.ReadOnly):
        with database.writing(context.db):
            read_offsets.mark_told(context.db, asked.ids)
    return {}
