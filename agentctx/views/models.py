"""`models`: those at hand, the one that is picked, and its answer to a test."""

from collections.abc import Iterator

from agentctx.api.models import Answer, Models
from agentctx.core.formats import count, money, shorten, spend
from agentctx.views.blocks import Block, Gap, Line


def models(result: Models) -> Iterator[Block]:
    if "file" in result:
        yield Line(f"Saved in {result['file']}.")
    else:
        yield from _listing(result)
    if result["model"]:
        budget = result["budget"]
        yield Line(f"Model: {result['model']}")
        yield Line(f"Used for: {', '.join(result['uses']) or 'nothing; choose with --for'}")
        yield Line(f"Spent today: {money(budget['spent_usd'])} of {money(budget['max_usd'])}")
    else:
        yield Line("No model is picked, so none is called. `agentctx models --use NAME` picks.")
    if result["test"]:
        yield Line(_answer(result["test"]))


def warnings(result: Models) -> Iterator[str]:
    if result["test"] and result["test"]["cut"]:
        yield "The reply was cut short. A model that thinks at length leaves no room for answers."
    if result["overridden_by"]:
        yield f"Here, {result['overridden_by']} overrides the settings file."
    if result["priced"] is False:
        yield (
            f"{result['model']} has no known price, so the budget assumes a high one. "
            "Give its price under [prices] (see docs/guides/models.md)."
        )


def _listing(result: Models) -> Iterator[Block]:
    width = max(len(row["name"]) for row in result["available"])
    for row in result["available"]:
        first = f"; first {row['lacks']}" if row["lacks"] else ""
        yield Line(f"{row['name']:{width}}  {row['evidence']}{first}")
    if (cram := result["cram"]) and cram["model"] != result["model"]:
        yield Gap()
        yield Line(f"cram-ai's settings name {cram['model']}. It is used only if you pick it.")
        if cram["gateway"]:
            yield Line(f"Its gateway, {cram['gateway']}, would go under [models.gateway].")
    yield Gap()


def _answer(answer: Answer) -> str:
    note = "usage not reported"
    if answer["simulated"]:
        note = "simulated"
    elif totals := answer["totals"]:
        sent = totals["input"] + totals["cache_read"] + totals["cache_write"]
        note = f"{count(sent)} tokens in, {count(totals['output'])} out, {spend(totals)}"
    said = shorten(" ".join(answer["text"].split()), 80)
    return f'{answer["name"]} answered "{said}" in {answer["seconds"]} s ({note}).'
