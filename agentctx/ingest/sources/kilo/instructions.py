"""The instruction files that Kilo loads. See `loading.Loading`."""

from agentctx.ingest.sources.kilo.configuration import Configuration
from agentctx.ingest.sources.loading import Loading
from agentctx.ingest.sources.opencode import instructions
from agentctx.ingest.sources.tuning import Where


def loading(where: Where, version: str) -> Loading:
    return instructions.loaded(Configuration(where, version))
