"""`config`: settings with their sources, and what was changed."""

import json
from collections.abc import Iterator

from agentctx.api.config import Changed, Listing
from agentctx.core.text import shown
from agentctx.views.blocks import Block, Gap, Line


def everything(result: Listing) -> Iterator[Block]:
    yield from table(result)
    yield Gap()
    yield Line(f"User file: {result['files']['user']}")
    if result["files"]["repository"]:
        yield Line(f"Repository: {result['files']['repository']}")
    yield Line("`agentctx config KEY` explains one, and `agentctx config KEY VALUE` sets it.")


def table(result: Listing) -> Iterator[Block]:
    """Yield aligned lines. A long value is not cut: it pushes its source along."""
    lines = [("Setting", "Value", "Source")]
    lines += [(shown(row["key"]), _json(row["value"]), row["source"]) for row in result["settings"]]
    first = min(40, max(len(line[0]) for line in lines))
    second = min(24, max(len(line[1]) for line in lines))
    for key, value, source in lines:
        yield Line(f"{key:{first}}  {value:{second}}  {source}")


def bare_value(result: Listing) -> Iterator[Block]:
    value = result["settings"][0]["value"]
    yield Line(value if isinstance(value, str) else "" if value is None else _json(value))


def saved(result: Changed) -> Iterator[Block]:
    for row in result["settings"]:
        value = "" if row["key"] in result["overridden_by"] else f" = {_json(row['value'])}"
        yield Line(f"Set {row['key']}{value} in {result['file']}.")


def removed(result: Changed) -> Iterator[Block]:
    done = "Removed {} from {}." if result["changed"] else "{} was not set in {}."
    yield Line(done.format(", ".join(result["keys"]), result["file"]))


def warnings(result: Changed) -> Iterator[str]:
    for key, source in result["overridden_by"].items():
        yield f"Here, {'the repository' if source == 'repository' else source} overrides {key}."
    yield from result["problems"]


def _json(value: object) -> str:
    return "-" if value is None else shown(json.dumps(value, ensure_ascii=False))
