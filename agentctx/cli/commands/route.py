"""`agentctx route`"""

from pathlib import Path
from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import Result, open_in_browser, show
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.formats import plural
from agentctx.core.text import shown


def route(
    source: Annotated[
        str | None,
        Argument(metavar="INPUT", help="Block JSON, a transcript, a session's id, or `last`."),
    ] = None,
    out: Annotated[str, Option(metavar="DIR", help="Where the bundle goes.")] = "routed",
    open_report: Annotated[bool, Option("--open", help="Open the report.")] = False,
    no_images: Annotated[bool, Option("--no-images", help="Send only text.")] = False,
    recent_turns: Annotated[
        int, Option(metavar="N", min=0, help="Keep exact what is at most this many turns old.")
    ] = 2,
    keep_secrets: Annotated[
        bool, Option("--keep-secrets", help="Do not mask keys and passwords.")
    ] = False,
    plan: Annotated[bool, Option("--plan", help="Print the plan, and write nothing.")] = False,
    demo: Annotated[bool, Option("--demo", help="Route an invented session.")] = False,
    selfcheck: Annotated[
        bool, Option("--selfcheck", help="Route the demo, and check the bundle.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Shrink a long session, keeping every instruction and exact value."""
    if (source is None) != (demo or selfcheck):
        raise UsageError(
            "Give either an INPUT or --demo, as in `agentctx route last --out routed`."
        )
    if not out:
        raise UsageError("--out is empty. Name a folder.")
    if plan and (selfcheck or open_report):
        raise UsageError("--plan writes nothing to check or open. Leave it out.")
    result = dispatch(
        "route",
        here=True,  # A session's text would stay in the daemon's memory.
        source=source,
        out=None if plan else out,
        images=not no_images,
        recent_turns=recent_turns,
        selfcheck=selfcheck,
        keep_secrets=keep_secrets,
    )
    show(result, as_json or plan, _view)
    if open_report:
        open_in_browser(Path(result["out"], "report.html"))
    if selfcheck and not result["passed"]:
        raise AgentctxError("The self-check failed. Please report it, with benchmark.json.")


def _view(result: Result) -> None:
    totals = result["totals"]
    if "checks" in result:
        print(f"Self-check: {'PASS' if result['passed'] else 'FAIL'}")
        for name, held in result["checks"].items():
            print(f"  {'ok    ' if held else 'FAILED'} {name.replace('_', ' ')}")
    print(
        f"{totals['original_tokens']:,} tokens become {totals['routed_tokens']:,}: "
        f"{totals['estimated_reduction_percent']}% fewer, estimated from what would be sent."
    )
    print("Blocks: " + ", ".join(f"{count:,} {lane}" for lane, count in totals["lanes"].items()))
    print(f"{plural(totals['exact_anchor_count'], 'exact value')} taken out and kept as text.")
    if set(totals["lanes"]) == {"exact"}:
        print("Only what is old can shrink: see `age_turns`, --recent-turns, and each reason.")
    if totals["images"]:
        print(f"Send {plural(totals['images'], 'image')} with routed.txt, or add --no-images.")
    print(f"Bundle: {shown(result['out'])} (private, as it holds the conversation)")
