"""`fix`: the fixes on offer, the change that one makes, and how applied ones have done."""

import os
import shlex
from collections.abc import Iterator

from agentctx.api.fix import FixChange, Fixes, FixName, FollowUp, OfferedFix, Period
from agentctx.core.formats import count, money, plural
from agentctx.views.blocks import Block, Card, Command, Gap, Line, Note, Paragraph, Title, Tone

ESTIMATES = "Estimates assume that the agent acts the same, and they do not add up."
_COST = {"helped": "clearly less", "hurt": "clearly more"}
_DIFF_TONES: dict[str, Tone] = {"+": "good", "-": "bad"}


def fixes(result: Fixes, anywhere: bool = False) -> Iterator[Block]:
    """With `anywhere`, the commands name their repository."""
    yield Title(f"Fixes for {result['project']}")
    yield from (offer(each, Command(_command("apply", each, anywhere))) for each in result["fixes"])
    if result["fixes"]:
        yield Gap()
        yield Note(ESTIMATES)
    elif not os.path.isdir(result["project"]):
        yield Paragraph("Its folder is gone, so there is nothing to change.")
    else:
        yield Paragraph(
            f"Nothing to offer from {plural(result['sessions'], 'Claude Code session')} here. "
            "--days 0 looks further back, and `agentctx audit` has advice for every agent."
        )
    yield from map(follow_up, result["follow_ups"])


def offer(fix: OfferedFix, how_to_apply: Block) -> Card:
    text = Paragraph(f"{fix['evidence']} {fix['risk']}", quotes=True)
    return Card(fix["title"], _saving_over(fix), [text, how_to_apply])


def next_best(fix: OfferedFix) -> Card:
    body = Paragraph(fix["evidence"], quotes=True), Command(_command("apply", fix, anywhere=True))
    return Card(f"Next best fix: {fix['title']}", _saving_over(fix), body)


def saving(fix: OfferedFix) -> str:
    if not fix["saving_usd"]:
        return "saving unknown"
    return f"{'about' if fix['basis'] == 'what-if' else 'at most'} {money(fix['saving_usd'])}"


def planned(change: FixChange, applying: bool) -> Iterator[Block]:
    yield Line(f"{'Apply' if applying else 'Undo'}: {change['title']}", "strong")
    yield Line(change["path"])
    for line in change["diff"] or ["It is already as it was."]:
        yield Line(f"  {line}", _DIFF_TONES.get(line[:1], ""))
    if applying:
        yield Line(change["risk"])


def changed(change: FixChange, applying: bool, anywhere: bool) -> Iterator[Block]:
    if change["dry_run"]:
        yield Line("Nothing was changed.")
    elif applying:
        yield Line("Applied, from the next session on. `agentctx fix` and the digest follow it up.")
        yield Line(f"To undo it: {_command('undo', change, anywhere)}")
    else:
        yield Line("Undone.")


def follow_up(followed: FollowUp) -> Card:
    body: list[Block] = [Paragraph(" ".join(_figures(followed)), quotes=True)]
    if followed["rig"]:
        body.append(Command(followed["rig"], "To prove it"))
    body.append(Command(_command("undo", followed, anywhere=True), "To undo it"))
    return Card(f"{verdict(followed)}: {followed['title']}", "", body)


def verdict(followed: FollowUp) -> str:
    if followed["verdict"] == "too early to tell" and followed["days_to_next_look"] is None:
        return "No clear change" if followed["interval"] else "No verdict"
    return followed["verdict"].capitalize()


def _saving_over(fix: OfferedFix) -> str:
    over = f" over {plural(fix['sessions'], 'session')}" if fix["saving_usd"] else ""
    return saving(fix) + over


def _command(action: str, fix: FixName, anywhere: bool) -> str:
    repo = ["--repo", fix["project"]] if anywhere else []
    return shlex.join(["agentctx", "fix", action, fix["id"], *repo])


def _figures(followed: FollowUp) -> Iterator[str]:
    """Yield sentences on the target metric, and on the bill, which may not have followed."""
    before, after, cost = _period(followed["before"]), _period(followed["after"]), followed["cost"]
    yield f"Applied in {followed['project']} on {followed['applied_at'][:10]}."
    yield f"{followed['metric_label'].capitalize()}: {before} before, {after} after."
    if interval := followed["interval"]:
        low, high = map(_number, interval)
        yield f"The change is between {low} and {high} ({followed['confidence']:.0%})."
    old, new = cost["before"]["mean"], cost["after"]["mean"]
    if old is not None and new is not None:
        how = _COST.get(cost["verdict"], "a difference that may be chance")
        yield f"A session cost {money(old)} before and {money(new)} after: {how}."
    if followed["baseline_too_short"]:
        yield "Too few days came before the fix for a verdict."
    elif days := followed["days_to_next_look"]:
        yield f"The next verdict comes after {plural(days, 'more day')} with sessions."
    yield "This is observational: your work may have changed too."


def _period(period: Period) -> str:
    if period["mean"] is None:
        return "no sessions"
    sample = f"{plural(period['sessions'], 'session')} on {plural(period['days'], 'day')}"
    return f"{_number(period['mean'])} ({sample})"


def _number(value: float) -> str:
    return f"{value:.3g}" if abs(value) < 100 else count(value)
