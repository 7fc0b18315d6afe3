"""The models at hand, and the one that is picked."""

from typing import Annotated

from agentctx.cli import options, output
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import Result, warn
from agentctx.core.formats import count, money, shorten, spend
from agentctx.core.text import safe


def models(
    use: Annotated[
        str | None, Option("--use", metavar="NAME", help="Pick this model, or auto, or none.")
    ] = None,
    uses: Annotated[
        str | None,
        Option(
            "--for",
            metavar="USES",
            help="Any of architecture, rerank, mining and summarize, with commas; all; or none.",
        ),
    ] = None,
    test: Annotated[bool, Option("--test", help="Send the model one short request.")] = False,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """List the language models at hand, or pick one. Nothing calls one until you do."""
    # Here, since the keys and the PATH are this shell's and not the daemon's.
    if use is None and uses is None:
        result = dispatch("models", here=True, test=test)
    else:
        result = dispatch("use_model", here=True, name=use, uses=uses, test=test)
    output.show(result, as_json, _view)


def _view(result: Result) -> None:
    lines = _listing(result) if "available" in result else [f"Saved in {result['file']}."]
    if result["model"]:
        budget = result["budget"]
        lines += [
            f"Model: {result['model']}",
            f"Used for: {', '.join(result['uses']) or 'nothing; choose with --for'}",
            f"Spent today: {money(budget['spent_usd'])} of {money(budget['max_usd'])}",
        ]
    else:
        lines.append("No model is picked, so none is called. `agentctx models --use NAME` picks.")
    if tried := result["test"]:
        lines.append(_answer(tried))
    print("\n".join(map(safe, lines)), flush=True)
    if tried and tried["cut"]:
        warn("The reply was cut short. A model that thinks at length leaves no room for answers.")
    if result["overridden_by"]:
        warn(f"Here, {result['overridden_by']} overrides the settings file.")
    if result["priced"] is False:
        warn(
            f"{result['model']} has no known price, so the budget assumes a high one. "
            "Give its price under [prices] (see docs/guides/models.md)."
        )


def _listing(result: Result) -> list[str]:
    width = max(len(row["name"]) for row in result["available"])
    lines = [
        f"{row['name']:{width}}  {row['evidence']}"
        + (f"; first {row['lacks']}" if row["lacks"] else "")
        for row in result["available"]
    ]
    if (cram := result["cram"]) and cram["model"] != result["model"]:
        lines += ["", f"cram-ai's settings name {cram['model']}. It is used only if you pick it."]
        if cram["gateway"]:
            lines.append(f"Its gateway, {cram['gateway']}, would go under [models.gateway].")
    return [*lines, ""]


def _answer(tried: Result) -> str:
    note = "usage not reported"
    if tried["simulated"]:
        note = "simulated"
    elif totals := tried["totals"]:
        sent = totals["input"] + totals["cache_read"] + totals["cache_write"]
        note = f"{count(sent)} tokens in, {count(totals['output'])} out, {spend(totals)}"
    said = shorten(" ".join(tried["text"].split()), 80)
    return f'{tried["name"]} answered "{said}" in {tried["seconds"]} s ({note}).'
