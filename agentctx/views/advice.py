"""Advice, as every command, report and screen shows it."""

from collections.abc import Iterator

from agentctx.api.advice import Advised, Finding, Fix, Freed, Plan
from agentctx.api.fix import PlanChange
from agentctx.core.agents import AGENTS
from agentctx.core.formats import count, money, percent, plural
from agentctx.views.blocks import Block, Card, Command, Heading, Note, Paragraph, Table

TOP = 3
FRACTIONS = {10: "a tenth", 20: "a fifth", 25: "a quarter", 33: "a third", 50: "half"}  # Points.
REPLAYED = (
    "Savings are replayed estimates, from the low end (three times the re-reading) to the likely "
    "one. They overlap, so they do not add up."
)


def saving(priced: Finding | Fix | Plan | PlanChange) -> str:
    """Return the replayed saving, as a range if its ends differ."""
    if (usd := priced["saving_usd"]) is None:
        return "saving unknown"
    low, likely = money(priced["saving_low_usd"] or 0), money(usd)
    return f"saves about {likely}" if low == likely else f"saves {low} to {likely}"


def worth(finding: Finding) -> str:
    """Return what the change saves or, where no replay can tell, what the waste cost."""
    if finding["saving_usd"] is not None or (finding["fix_id"] and not finding["tokens"]):
        freed = finding.get("frees")
        share = f", {_points(freed)} of your week" if freed and freed["points"] >= 0.5 else ""
        return saving(finding) + share
    if not finding["tokens"]:
        return "cost not recorded"
    usd = finding["cost_usd"]
    amount = money(usd) if usd else f"{count(finding['tokens'])} tokens"
    return f"{amount} extra" if finding["basis"] == "measured" else f"{amount} spent on it"


def details(finding: Finding, indent: int = 0) -> Iterator[Block]:
    """Yield what the advice rests on, what could get worse, and what to do."""
    yield Paragraph(finding["evidence"], indent=indent, quotes=True)
    if finding["risk"]:
        yield Paragraph(finding["risk"], indent=indent, lead="Risk: ", quotes=True)
    if finding["blocked"]:
        yield Paragraph(finding["blocked"], "warning", indent, "Not yet possible: ")
    elif not finding["fix_id"]:
        yield Paragraph(finding["fix"], indent=indent, lead="Fix: ")
    if finding["command"]:
        yield Command(finding["command"], indent=max(2, indent))


def card(finding: Finding, label: str = "", short: bool = False) -> Card:
    """Return the advice in full, or with `short` without the ways to check it."""
    body = list(details(finding))
    if not short:
        if finding["curve"][1:]:
            body.append(_curve(finding))
        sample = plural(finding["sample_size"], finding["sample_unit"])
        basis = "replayed" if finding["saving_usd"] is not None else finding["basis"]
        body.append(
            Paragraph(f"{finding['verify']} ({basis}, from {sample})", "quiet", lead="Verify: ")
        )
    return Card(label + finding["title"], worth(finding), body)


def cards(advised: Advised, findings: list[Finding], short: bool = True) -> Iterator[Block]:
    """Yield these findings, and then the levers that trade quality."""
    yield from (card(finding, short=short) for finding in findings)
    yield from (card(finding, "Trade-off: ", short) for finding in advised["trade_offs"])


def top(advised: Advised, in_full: str) -> Iterator[Block]:
    """Yield the best advice, and name the rest. `in_full` says where that is."""
    if not (findings := advised["findings"]):
        yield Heading("No findings.")
        return
    yield Heading("What to change")
    for number, finding in enumerate(findings[:TOP], 1):
        yield Paragraph(f"{finding['title']}: {worth(finding)}", "accent", lead=f"{number}. ")
        yield from details(finding, indent=3)
    for lead, more in ("Also found", findings[TOP:]), ("Trading quality", advised["trade_offs"]):
        if listed := ", ".join(f"{each['fix_id'] or each['id']} ({worth(each)})" for each in more):
            yield Note(f"{lead}, in full {in_full}: {listed}.")


def bullet(finding: Finding) -> Paragraph:
    """Return the advice in few tokens."""
    said = [f"{finding['title']} ({worth(finding)}).", finding["evidence"], finding["risk"]]
    action = finding["command"] and f"The user can run: {finding['command']}"
    said.append(finding["blocked"] or action or finding["fix"])
    return Paragraph(" ".join(filter(None, said)), lead="- ", quotes=True)


def plan_amount(plan: Plan) -> str:
    """Return what the plan saves, with its share of what the sessions cost now."""
    bill, now = plan["bill_usd"], plan["now_usd"]
    base = now if 0 < now < 0.98 * bill else bill
    low, likely = percent(plan["saving_low_usd"] / base), percent(plan["saving_usd"] / base)
    of = f"{money(base)}, their cost as you run now" if base == now != bill else money(bill)
    return f"{saving(plan)}, {low if low == likely else f'{low} to {likely}'} of {of}"


def plan(advised: Advised) -> Iterator[Block]:
    """Yield the plan's amount and its command, if there is a plan."""
    if (found := advised["plan"]) and (size := len(found["fixes"])):
        fixes = "one safe fix" if size == 1 else f"{size} safe fixes"
        yield Heading(f"The plan, {fixes}: {plan_amount(found)}")
        yield from (Paragraph(_freed(each)) for each in found["frees"])
        yield Command(found["command"])


def _freed(freed: Freed) -> str:
    points, title = freed["points"], AGENTS[freed["agent"]].title
    if points < 0.5:
        return f"It frees less than 1% of {title}'s weekly limit."
    near = (words for share, words in FRACTIONS.items() if abs(points / share - 1) < 0.1)
    if words := next(near, ""):
        return f"It frees about {words} of your week: {_points(freed)} of {title}'s weekly limit."
    return f"It frees {_points(freed)} of {title}'s weekly limit."


def _points(freed: Freed) -> str:
    low, likely = (f"{round(each)}%" for each in (freed["low_points"], freed["points"]))
    return f"about {likely}" if low == likely else f"{low} to {likely}"


def _curve(finding: Finding) -> Table:
    rows = [
        [count(each["value"]), money(each["saving_low_usd"]), money(each["saving_usd"])]
        for each in finding["curve"]
    ]
    return Table(["At", "Low end", "Likely"], rows, align=">>>")
