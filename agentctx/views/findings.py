"""A finding, as the audit, the reports, the digest, the dashboard and agents are shown it."""

from collections.abc import Iterator

from agentctx.api.audit import Finding
from agentctx.core.formats import count, money, plural
from agentctx.views.blocks import Block, Card, Heading, Note, Paragraph

TOP = 3


def worth(finding: Finding) -> str:
    if not finding["tokens"]:
        return "cost not recorded"
    usd = finding["cost_usd"]
    amount = money(usd) if usd else f"{count(finding['tokens'])} tokens"
    return f"{amount} extra" if finding["basis"] == "measured" else f"up to {amount}"


def card(finding: Finding, label: str = "", short: bool = False) -> Card:
    """Return the finding in full, or with `short` only its evidence and its fix."""
    body = [
        Paragraph(finding["evidence"] if short else _sampled(finding), quotes=True),
        Paragraph(finding["fix"], lead="Fix: "),
    ]
    if not short:
        body.append(Paragraph(finding["verify"], lead="Verify: "))
    return Card(label + finding["title"], worth(finding), body)


def top(findings: list[Finding], in_full: str) -> Iterator[Block]:
    """Yield the best fixes first, and then their evidence. `in_full` says where the rest are."""
    if not findings:
        yield Heading("No findings.")
        return
    yield Heading("What to change")
    for number, finding in enumerate(findings[:TOP], 1):
        yield Paragraph(f"{number}. {finding['title']}: {worth(finding)}", "accent")
        yield Paragraph(finding["fix"], indent=3)
    yield Heading("Evidence")
    for number, finding in enumerate(findings[:TOP], 1):
        yield Paragraph(_sampled(finding), lead=f"{number}. ", quotes=True)
        yield Paragraph(f"Verify: {finding['verify']}", "quiet", indent=3)
    if more := findings[TOP:]:
        listed = ", ".join(f"{each['id']} ({worth(each)})" for each in more)
        yield Note(f"Also found, in full {in_full}: {listed}.")


def bullet(finding: Finding) -> Paragraph:
    """Return the finding in few tokens."""
    text = f"{finding['title']} ({worth(finding)}). {finding['evidence']} {finding['fix']}"
    return Paragraph(text, lead="- ", quotes=True)


def _sampled(finding: Finding) -> str:
    sample = plural(finding["sample_size"], finding["sample_unit"])
    return f"{finding['evidence']} ({finding['basis']}, from {sample})"
