"""`doctor`: what was repaired, and each check with its remedy."""

import re
from collections import Counter
from collections.abc import Iterator

from agentctx.api.doctor import CheckRow, Examination, Repair
from agentctx.views.blocks import Block, Command, Heading, Paragraph, Tone
from agentctx.views.scope import with_tilde

_TONES: dict[str, Tone] = {"ok": "", "warn": "warning", "fail": "bad", "skipped": "quiet"}
_MARGIN = 23
# It would not fit beside the margin in 80 columns, and could not be pasted once it was wrapped.
_LONG_COMMAND = re.compile(r"`(?<!\S`)([^`]{52,})`[.,]?")


def examination(result: Examination) -> Iterator[Block]:
    checks = result["checks"]
    for repair in result["repairs"]:
        yield _row("fixed" if repair["done"] else "unfixed", repair, repair["what"])
    if result["repairs"]:
        yield Heading("Checked again:")
    for each in checks:
        yield _row(each["status"], each, each["found"])
        if remedy := each["remedy"]:
            yield from _remedy(f"{remedy} --fix does this." if each["fixable"] else remedy)
    counts = Counter[str](each["status"] for each in checks)
    yield Heading(", ".join(f"{counts[name]} {name}" for name in _TONES if counts[name]) + ".")
    if (fixable := sum(each["fixable"] for each in checks)) and not result["repairs"]:
        yield Paragraph(f"`agentctx doctor --fix` can mend {fixable} of these.")


def _row(status: str, row: CheckRow | Repair, text: str) -> Paragraph:
    text = f"{row['subject']}: {text}" if row["subject"] else text
    lead = f"{status:<9}{row['id']}".ljust(_MARGIN)
    return Paragraph(with_tilde(text), _TONES.get(status, ""), lead=lead)


def _remedy(text: str) -> Iterator[Block]:
    for index, part in enumerate(_LONG_COMMAND.split(text)):
        if index % 2:
            yield Command(part)
        elif prose := with_tilde(part.strip()):
            yield Paragraph(prose, indent=_MARGIN, lead="   " if index else "-> ")
