"""`agentctx digest`"""

from typing import Annotated

from agentctx.api.digest import DIGEST, DigestParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import present
from agentctx.core.errors import AgentctxError
from agentctx.views import digest as views


def digest(
    days: options.Days = 7,
    past: Annotated[bool, Option("--list", help="Only list the saved digests.")] = False,
    send: Annotated[bool, Option("--send", help="Also save it and notify you, now.")] = False,
    demo: options.Demo = False,
    as_json: options.Json = False,
) -> None:
    """The week in twenty seconds, across all projects."""
    result = perform(DIGEST, DigestParams(days, send and not demo), demo=demo, screen=not as_json)
    if views.context_problems(result):  # Worth showing even where there are no transcripts.
        result["ingest"].pop("looked_in", None)
    present(result, as_json, (lambda made: views.saved(made["past"])) if past else views.digest)
    if errors := [error for error in result.get("deliveries", {}).values() if error]:
        raise AgentctxError("\n".join(["The digest was saved, but not delivered.", *errors]))
