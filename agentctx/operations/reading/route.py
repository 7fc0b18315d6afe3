"""Routes block JSON, a transcript or a session, and writes the bundle."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from agentctx.api.route import ROUTE, RouteParams, RoutePlan
from agentctx.core.errors import UsageError
from agentctx.core.formats import plural
from agentctx.core.masking import masked_together
from agentctx.core.text_files import exact_text_of, text_of
from agentctx.ingest.sources.whole_file import SQLITE, ZSTD, TooLarge
from agentctx.operations.base import Context, handles
from agentctx.operations.reading import routing_report
from agentctx.operations.reading.find_conversation import conversation_of
from agentctx.router import ContextBlock, Plan, RouterConfig, bundle, inputs, route_blocks
from agentctx.router import demo as example
from agentctx.router.selfcheck import checks

_BLOCK_JSON = re.compile(
    r'\s*(?:\[|\Z|\{\s*(?:"(?:task|evaluation)"|\Z))|(?s:.{0,400}?)[{,]\s*"blocks"\s*:'
)
_JSON_LINES = re.compile(r"\s*\{.*\}[ \t]*\n\s*\{")  # No single document begins so.
_SNIFFED = 1 << 20  # Bytes. A transcript's first line may have the whole system prompt.
_LIMIT = (
    f"and the router's limit is {inputs.LARGEST // 10**6} MB. Split it, or use `agentctx handoff`."
)


class Input(NamedTuple):
    blocks: list[ContextBlock]
    document: dict[str, Any]  # The other keys of block JSON.


@handles(ROUTE)
def route(context: Context, params: RouteParams) -> RoutePlan:
    source, out, images, recent_turns, selfcheck, keep_secrets = params
    config = RouterConfig(recent_turns=recent_turns, vision_allowed=images)
    blocks = example.blocks() if source is None else input_of(context, source).blocks
    if not keep_secrets:
        blocks = inputs.with_contents(blocks, masked_together([each.content for each in blocks]))
    plan = route_blocks(blocks, config)
    result = plan.to_dict()
    if out is None:
        return result
    write_bundle(plan, folder := Path(context.caller.absolute(out)))
    result["out"] = str(folder)
    if selfcheck:
        found = checks(folder, config)
        result = {"passed": all(found.values()), "checks": found, **result}
        bundle.put(folder / "benchmark.json", json.dumps(result, indent=2) + "\n")
    return result


def write_bundle(plan: Plan, folder: Path) -> None:
    bundle.write(plan, folder)
    bundle.put(folder / "report.html", routing_report.html(plan))


def input_of(context: Context, name: str) -> Input:
    path = Path(context.caller.absolute(name))
    if os.path.isfile(path) and (document := _document(path)) is not None:
        others = document if isinstance(document, dict) else {}
        return Input(inputs.from_json(document), {k: others[k] for k in others if k != "blocks"})
    try:
        conversation, _ = conversation_of(context, name, inputs.LARGEST)
    except TooLarge as error:
        raise UsageError(f"{error}, {_LIMIT}") from None
    if not conversation.entries:
        raise UsageError(f"{name} has no messages. Give block JSON, a transcript or a session id.")
    if path.suffix in (".db", ".vscdb"):
        context.warnings.append(f"This is session {conversation.id}. For another, give its id.")
    if conversation.skipped:
        context.warnings.append(f"{plural(conversation.skipped, 'record')} could not be read.")
    return Input(inputs.from_conversation(conversation), {})


def _document(path: Path) -> object:
    """Return the file's block JSON, or None if the file may be a transcript."""
    try:
        with path.open("rb") as file:
            start = file.read(_SNIFFED)
        if start.startswith(SQLITE):  # It holds many sessions, so its size says nothing.
            return None
        if (size := path.stat().st_size) > inputs.LARGEST:
            raise UsageError(f"{path} has {size:,} bytes, {_LIMIT}")
        opening = text_of(start)
        is_meant = bool(_BLOCK_JSON.match(opening))
        may_be_lines = path.suffix == ".jsonl" or not is_meant
        if start.startswith(ZSTD) or (may_be_lines and _JSON_LINES.match(opening)):
            return None
        document = json.loads(exact_text_of(path.read_bytes()))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
    except (ValueError, RecursionError) as error:
        if not is_meant or (may_be_lines and "Extra data" in str(error)):
            return None
        raise UsageError(f"{path} is not valid JSON: {error}. Mend it, and try again.") from None
    return document if not isinstance(document, dict) or "blocks" in document else None
