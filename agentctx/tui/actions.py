"""What the menu offers. Each entry calls an operation, and says what came of it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from agentctx.api.context import Benchmark
from agentctx.core.formats import plural
from agentctx.tui import prose
from agentctx.tui.dialogs import Ask
from agentctx.tui.loader import Result
from agentctx.views import context as views
from agentctx.views.render import terminal

if TYPE_CHECKING:
    from agentctx.tui.app import Dashboard


def _sync(app: "Dashboard") -> None:
    app.change(("sync", app.view.checkout()), _synced)


def _synced(result: Result) -> str:
    found = f"{plural(result['symbols'], 'definition')} in {plural(result['files'], 'file')}"
    return f"{'Indexed' if result['changed'] else 'Up to date:'} {found}."


def _writing(op: str, question: str, said: Callable[[Result], str]) -> "Action":
    def action(app: "Dashboard") -> None:
        def answered(text: str | None) -> None:
            if text:
                app.change((op, app.view.checkout() | {"text": text}), said)

        app.push_screen(Ask(question), answered)

    return action


def _briefed(result: Result) -> str:
    size = f"About {result['estimated_tokens']:,} of {result['budget']:,} tokens."
    return f"{size} Wrote {', '.join(result['written']) or 'nothing'}."


def _recorded(note: Result) -> str:
    how = "was added to" if note["new"] else "is already in"
    return f"{note['id'] or 'That'} {how} {note['file']}."


def _mine(app: "Dashboard") -> None:
    def said(result: Result) -> str:
        if not (found := result["decisions"]):
            return "No new commit message reads like a decision."
        return f"Added {plural(len(found), 'decision')} as pending. Press 6 to review."

    app.change(("mine", app.view.checkout()), said)


def _init(app: "Dashboard") -> None:
    here = app.view.checkout()

    def confirm(plan: Result) -> None:
        lines = [f"{plan['root']}/{plan['folder']}/"]
        lines += [f"{hook['path']}: would be {hook['action']}" for hook in plan["hooks"]]
        lines.append("\nUnless you are offline, tiktoken's vocabulary is fetched once.")
        app.confirm("Set this repository up", list(map(prose.say, lines)), ("init", here), _synced)

    app.act(("plan_init", here), confirm)


def _digest(app: "Dashboard") -> None:
    def said(result: Result) -> str:
        if "deliveries" not in result:
            return "There were no sessions this week, so nothing was saved."
        return " ".join(["The digest was saved.", *filter(None, result["deliveries"].values())])

    what = prose.say("It is saved, and announced in the ways that the settings name.")
    app.confirm("Make this week's digest", [what], ("digest", {"send": True}), said)


def _benchmark(app: "Dashboard") -> None:
    def show(result: Result) -> None:
        app.notice("Benchmark", [terminal.Page(views.benchmark(cast(Benchmark, result)))])

    app.act(("benchmark", app.view.checkout()), show)


def _sources(app: "Dashboard") -> None:
    def show(result: Result) -> None:
        rows = [
            [
                root["agent"],
                f"{root['transcripts']:,}" if root["exists"] else "absent",
                root["path"],
            ]
            for root in result["roots"]
        ]
        places = prose.say(f"\nStore:    {result['store']}\nSettings: {result['settings']}")
        app.notice("Sources", [prose.table(["Agent", "Files", "Place"], rows, "<><"), places])

    app.act(("sources", {}), show)


def _mute(app: "Dashboard") -> None:
    app.change(("mute_alerts", {"span": "1h"}), lambda _: "All alerts are muted for an hour.")


def _unmute(app: "Dashboard") -> None:
    app.change(("unmute_alerts", {}), lambda _: "Nothing is muted.")


Action = Callable[["Dashboard"], None]
ACTIONS: dict[str, tuple[str, Action]] = {
    "sync": ("Sync the context with the last commit", _sync),
    "task": ("Set a task, and write its brief", _writing("task", "The task", _briefed)),
    "decide": ("Record a decision", _writing("decide", "The decision", _recorded)),
    "gotcha": ("Record a gotcha", _writing("gotcha", "The gotcha", _recorded)),
    "mine": ("Propose decisions from git history", _mine),
    "init": ("Set this repository up", _init),
    "benchmark": ("Estimate what carrying the context costs", _benchmark),
    "digest": ("Make this week's digest", _digest),
    "mute": ("Mute alerts for an hour", _mute),
    "unmute": ("Unmute alerts", _unmute),
    "sources": ("Show where transcripts are read from", _sources),
}
