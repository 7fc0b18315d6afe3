"""`agentctx counterfactual`"""

from pathlib import Path
from typing import Annotated, Literal

from agentctx.api.counterfactual import COUNTERFACTUAL, CounterfactualParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import open_in_browser, present
from agentctx.core.errors import AgentctxError


def counterfactual(
    source: Annotated[
        str | None,
        Argument(metavar="[INPUT]", help="Block JSON, a transcript or a session; or the demo."),
    ] = None,
    model: Annotated[
        str, Option(metavar="NAME", help="The model to ask; by default the offline mock.")
    ] = "",
    provider: Annotated[
        Literal["mock", "anthropic", "openai"] | None,
        Option(metavar="NAME", help="Whose model it is: mock, anthropic or openai."),
    ] = None,
    out: Annotated[str, Option(metavar="DIR", help="Where the files go.")] = "comparison",
    open_report: Annotated[bool, Option("--open", help="Open the report in a browser.")] = False,
    task: Annotated[str, Option(metavar="TEXT", help="What to ask, in place of the input's.")] = "",
    repeats: Annotated[int, Option(min=1, metavar="N", help="How many pairs of requests.")] = 1,
    max_usd: Annotated[
        float | None, Option(min=0, metavar="USD", help="A budget in place of the daily one.")
    ] = None,
    max_tokens: Annotated[int, Option(min=1, metavar="N", help="The longest answer.")] = 2048,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="For each request.")] = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Send no cache marks or key.")] = False,
    no_images: Annotated[bool, Option("--no-images", help="Route to text only.")] = False,
    recent_turns: Annotated[int, Option(min=0, metavar="N", help="Turns that stay exact.")] = 2,
    prompt_cache_key: Annotated[
        str, Option(metavar="KEY", help="For OpenAI. Only its SHA-256 is saved.")
    ] = "",
    image_detail: Annotated[
        Literal["low", "high", "auto", "original"],
        Option(metavar="LEVEL", help="For OpenAI: low, high, auto or original."),
    ] = "high",
    as_json: options.Json = False,
) -> None:
    """Ask one task against the whole context and the routed one, and compare the answers."""
    from agentctx.views import counterfactual as views

    asked = CounterfactualParams(
        source=source,
        model=model,
        provider=provider,
        out=out,
        task=task,
        repeats=repeats,
        max_usd=max_usd,
        max_tokens=max_tokens,
        timeout=timeout,
        cache=not no_cache,
        images=not no_images,
        recent_turns=recent_turns,
        cache_key=prompt_cache_key,
        image_detail=image_detail,
    )
    present(result := perform(COUNTERFACTUAL, asked), as_json, views.comparison)
    if open_report:
        open_in_browser(Path(result["report"]))
    if result["stopped"]:
        raise AgentctxError(result["stopped"])
