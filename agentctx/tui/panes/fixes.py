"""Fixes to apply or undo, and the findings behind them."""

from collections.abc import Iterator

from rich.console import RenderableType

from agentctx.core import fix_phrases as wording
from agentctx.core import phrases
from agentctx.core.formats import plural
from agentctx.tui import prose
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Question, Result
from agentctx.tui.pane import Listing
from agentctx.tui.rows import Row

OFFERED, APPLIED, FINDING = "on offer", "applied", "finding"
_STYLES = {OFFERED: "cyan", APPLIED: "green", FINDING: ""}
_COLOURS = {"+": "green", "-": "red"}


class Fixes(Listing):
    TITLE = "Fixes"
    BINDINGS = [("a", "change('apply')", "Apply"), ("u", "change('undo')", "Undo")]

    def questions(self, view: Filters) -> list[Question]:
        return [("fixes", view.checkout() | {"days": view.days}), ("audit", view.scope())]

    def show(self, *results: Result) -> str | None:
        fixes, audit = results
        listed = [
            *((OFFERED, e, wording.saving(e).partition(" over ")[0]) for e in fixes["fixes"]),
            *((APPLIED, e, wording.verdict(e).partition(":")[0]) for e in fixes["follow_ups"]),
            *((FINDING, each, phrases.worth(each)) for each in audit["findings"]),
        ]
        self.items, rows = {}, []
        for state, each, worth in listed:
            key = state == FINDING, each["id"]  # The cursor follows a fix that is applied.
            self.items[key] = each | {"state": state}
            rows.append(Row(key, [state, each["title"], worth], _STYLES[state]))
        self.rows.fill(["State", "What to change", "Worth"], rows, "<<<", 1)
        if rows:
            return None
        if not audit["metrics"]["sessions"]:
            return prose.no_sessions(audit)
        sessions = plural(fixes["sessions"], "Claude Code session")
        return (
            f"No findings, and nothing to offer from {sessions} in {fixes['project']}. "
            "Press d to look further back."
        )

    def describe(self, item: Result) -> Iterator[RenderableType]:
        saving = f" ({wording.saving(item)})" if item["state"] == OFFERED else ""
        yield prose.say(item["title"] + saving, "bold")
        if item["state"] == OFFERED:
            yield prose.say(f"{item['evidence']} {item['risk']}")
            yield prose.say(f"Press a to see the change to {item['project']}.", "cyan")
            yield prose.note("Estimates assume that the agent acts the same, and do not add up.")
        elif item["state"] == APPLIED:
            yield prose.say(f"{wording.figures(item)} {wording.OBSERVATIONAL}")
            for label, command in wording.next_steps(item):
                yield prose.note(f"{label}: {command}")
        else:
            yield prose.say(f"{item['evidence']} ({phrases.sample(item)})")
            yield prose.say(f"Fix: {item['fix']}")
            yield prose.note(f"Verify: {item['verify']}")
            yield prose.note("This is advice. Fixes to apply are offered for one repository.")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        needed = OFFERED if parameters == ("apply",) else APPLIED
        return action != "change" or self.item.get("state") == needed

    def action_change(self, verb: str) -> None:
        view = self.dashboard.view
        asked = view.checkout() | {"id": self.item["id"]}
        asked |= {"days": view.days} if verb == "apply" else {}
        said = "Applied, from the next session on." if verb == "apply" else "Undone."

        def confirm(plan: Result) -> None:
            diff = plan["diff"] or ["It is already as it was."]
            parts = [prose.say(plan["path"])]
            parts += [prose.say(f"  {line}", _COLOURS.get(line[:1], "")) for line in diff]
            parts += [prose.say(f"\n{plan['risk']}")] * (verb == "apply")
            title = f"{verb.capitalize()}: {plan['title']}"
            self.dashboard.confirm(title, parts, (f"{verb}_fix", asked), lambda _: said)

        self.dashboard.act((f"{verb}_fix", asked | {"dry_run": True}), confirm)
