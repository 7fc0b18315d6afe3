"""The settings that change Kilo's bill, which are OpenCode 1's. See `tuning.Tuner`."""

from dataclasses import replace

from agentctx.ingest.sources import tuning as t
from agentctx.ingest.sources.kilo.configuration import Configuration
from agentctx.ingest.sources.opencode import compaction, settings


def in_force(where: t.Where, model: str = "", version: str = "") -> t.InForce:
    """Return what holds now. Kilo can also compact sooner, at a share of the model's window."""
    config = Configuration(where, version)
    found = settings.held(config, model)
    percent = config.layers.strongest(float, "compaction", "threshold_percent")
    if percent and 0 < percent <= 100 and (window := compaction.Limits(config, model).window):
        return replace(found, threshold=min(int(window * percent / 100), found.threshold or window))
    return found


def change(
    where: t.Where, wish: t.Wish, model: str = "", version: str = ""
) -> t.Change | t.Blocked | None:
    return settings.granted(Configuration(where, version), wish, model, version)
