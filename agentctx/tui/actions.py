"""What the menu offers. Each action runs an operation, and says what came of it."""

from collections.abc import Callable

from agentctx.api import alerts, context, digest, notes, sources, tasks
from agentctx.api.base import R
from agentctx.core.formats import plural
from agentctx.tui.host import Host
from agentctx.tui.loader import Call, Request
from agentctx.views import alerts as alert_views
from agentctx.views import context as context_views
from agentctx.views.blocks import Gap, Paragraph, Title, View
from agentctx.views.notes import recorded
from agentctx.views.render import text
from agentctx.views.sources import sources as sources_view
from agentctx.views.tasks import brief_size


def _in_words(view: View[R]) -> Callable[[R], str]:
    return lambda result: text.render(view(result))


def _write(
    host: Host, question: str, request: Callable[[str], Request[R]], outcome: Callable[[R], str]
) -> None:
    host.ask(question, lambda answer: host.change(request(answer), outcome) if answer else None)


def _sync(host: Host) -> None:
    host.change(Call(context.SYNC, host.filters.checkout()), _in_words(context_views.synced))


def _task(host: Host) -> None:
    def request(answer: str) -> Request[tasks.TaskBrief]:
        return Call(tasks.TASK, tasks.TaskParams(answer, host.filters.repo))

    _write(host, "The task", request, brief_size)


def _decide(host: Host) -> None:
    def request(answer: str) -> Request[notes.Recorded]:
        return Call(notes.DECIDE, notes.DecideParams(answer, repo=host.filters.repo))

    _write(host, "The decision", request, _in_words(recorded))


def _gotcha(host: Host) -> None:
    def request(answer: str) -> Request[notes.Recorded]:
        return Call(notes.GOTCHA, notes.GotchaParams(answer, repo=host.filters.repo))

    _write(host, "The gotcha", request, _in_words(recorded))


def _mine(host: Host) -> None:
    def outcome(result: notes.Mined) -> str:
        if not (found := result["decisions"]):
            return "No new commit message reads like a decision."
        return f"Added {plural(len(found), 'decision')} as pending. Press 6 to review."

    host.change(Call(notes.MINE, notes.MineParams(repo=host.filters.repo)), outcome)


def _init(host: Host) -> None:
    def confirm(plan: context.InitPlan) -> None:
        download = Paragraph("Unless you are offline, tiktoken's vocabulary is fetched once.")
        host.confirm(
            [Title("Set this repository up"), *context_views.init_plan(plan), Gap(), download],
            Call(context.INIT, host.filters.checkout()),
            _in_words(context_views.synced),
        )

    host.act(Call(context.PLAN_INIT, host.filters.checkout()), confirm)


def _benchmark(host: Host) -> None:
    request = Call(context.BENCHMARK, context.BenchmarkParams(repo=host.filters.repo))
    host.act(request, lambda result: host.notice(context_views.benchmark(result)))


def _digest(host: Host) -> None:
    def outcome(result: digest.CurrentDigest) -> str:
        if "deliveries" not in result:
            return "There were no sessions this week, so nothing was saved."
        return " ".join(["The digest was saved.", *filter(None, result["deliveries"].values())])

    plan = Paragraph("It is saved, and announced in the ways that the settings name.")
    request = Call(digest.DIGEST, digest.DigestParams(send=True))
    host.confirm([Title("Make this week's digest"), plan], request, outcome)


def _mute(host: Host) -> None:
    request = Call(alerts.MUTE_ALERTS, alerts.MuteParams(span="1h"))
    host.change(request, lambda _: "All alerts are muted for an hour.")


def _unmute(host: Host) -> None:
    host.change(Call(alerts.UNMUTE_ALERTS, alerts.MuteParams()), _in_words(alert_views.mutes))


def _sources(host: Host) -> None:
    request = Call(sources.SOURCES, sources.SourcesParams())
    host.act(request, lambda result: host.notice([Title("Sources"), *sources_view(result)]))


ACTIONS: dict[str, tuple[str, Callable[[Host], None]]] = {
    "sync": ("Sync the context with the last commit", _sync),
    "task": ("Set a task, and write its brief", _task),
    "decide": ("Record a decision", _decide),
    "gotcha": ("Record a gotcha", _gotcha),
    "mine": ("Propose decisions from git history", _mine),
    "init": ("Set this repository up", _init),
    "benchmark": ("Estimate what carrying the context costs", _benchmark),
    "digest": ("Make this week's digest", _digest),
    "mute": ("Mute alerts for an hour", _mute),
    "unmute": ("Unmute alerts", _unmute),
    "sources": ("Show where transcripts are read from", _sources),
}
