"""`fix`: the fixes on offer, the plan, and the change that applying or undoing makes."""

import os
from collections.abc import Iterator

from agentctx.api.fix import Done, Edit, Fixes, PlanChange, ShownPlan
from agentctx.core.formats import money, plural
from agentctx.views import advice, follow_up
from agentctx.views.blocks import Block, Card, Command, Gap, Line, Note, Paragraph, Title, Tone
from agentctx.views.scope import no_sessions, scope

_DIFF_TONES: dict[str, Tone] = {"+": "good", "-": "bad"}


def fixes(result: Fixes) -> Iterator[Block]:
    yield Title(f"Fixes: {scope(result['scope'])}")
    yield from follow_up.follow_ups(result)
    changes = [each for each in result["findings"] if each["agent"] or each["fix_id"]]
    if changes or result["trade_offs"]:
        yield from advice.cards(result, changes)
        yield Gap()
        yield Note(advice.REPLAYED)
        yield from advice.plan(result)
    else:
        yield Gap()
        yield Paragraph(
            _nothing(result, f"Nothing to offer from {plural(result['sessions'], 'session')}")
        )


def plan(result: ShownPlan) -> Iterator[Block]:
    yield Title(f"Plan: {scope(result['scope'])}")
    for fix in result["fixes"]:
        body = [
            Paragraph(fix["evidence"], quotes=True),
            Paragraph(fix["risk"], lead="Risk: ", quotes=True),
        ]
        yield Card(fix["title"], f"alone it {advice.saving(fix)}", body)
    yield from left_out(result)
    yield Gap()
    if result["fixes"]:
        yield Note(advice.REPLAYED)
        yield from advice.plan({"findings": [], "trade_offs": [], "plan": result})
    else:
        yield Paragraph(
            _nothing(result, f"No safe setting would lower {money(result['bill_usd'])}")
        )


def left_out(result: ShownPlan | PlanChange) -> Iterator[Block]:
    for each in result["blocked"]:
        reason = Paragraph(each["blocked"] or "", quotes=True)
        yield Card(f"Left out: {each['title']}", advice.saving(each), [reason])


def planned(edits: list[Edit], applying: bool) -> Iterator[Block]:
    for number, edit in enumerate(edits):
        if number:
            yield Gap()
        yield Line(f"{'Apply' if applying else 'Undo'}: {edit['title']}", "strong")
        yield Line(edit["path"])
        for line in edit["diff"] or ["It is already as it was."]:
            yield Line(f"  {line}", _DIFF_TONES.get(line[:1], ""))
        if applying:
            yield Paragraph(edit["risk"], lead="Risk: ", quotes=True)


def joint_saving(change: PlanChange) -> Iterator[Block]:
    if change["fixes"] and change["saving_usd"]:
        yield Gap()
        yield Paragraph(f"Replayed as one, the plan {advice.saving(change)}.", "strong")


def changed(done: Done, applying: bool) -> Iterator[Block]:
    if done["dry_run"]:
        yield Line("Nothing was changed.")
    elif applying:
        yield Line("Applied, from the next session on. `agentctx fix` and the digest follow it up.")
        yield Command(done["undo"], "To undo it", indent=0)
    else:
        yield Line("Undone.")


def plan_changed(change: PlanChange, applying: bool) -> Iterator[Block]:
    if change["fixes"]:
        yield from changed(change, applying)
    elif elsewhere := change["sessions_elsewhere"]:
        yield Line(f"{no_sessions(elsewhere)} Nothing was changed.")
    else:
        yield Line("The plan is empty, so nothing was changed. `agentctx fix plan` says why.")


def _nothing(result: Fixes | ShownPlan, otherwise: str) -> str:
    if "sessions_elsewhere" in result:
        return no_sessions(result["sessions_elsewhere"])
    if (project := result["scope"]["project"]) and not os.path.isdir(project):
        return "Its folder is gone, so there is nothing to change."
    further = " --days 0 looks further back." if result["scope"]["since"] else ""
    return f"{otherwise}.{further} `agentctx audit` has advice that is not about settings."
