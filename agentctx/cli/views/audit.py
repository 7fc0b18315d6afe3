"""The audit's overview: what was spent, on what, and the three best things to change."""

from agentctx.cli.output import Result
from agentctx.cli.views.screen import Screen
from agentctx.core import phrases
from agentctx.core.formats import count, percent

TOP = 3
CAUSES = 6  # Shown by themselves; the smaller ones share a row.
BAR = 10


def view(result: Result) -> None:
    screen, metrics = Screen(), result["metrics"]
    title = "Team audit" if "team" in result else "Audit"
    screen.say(f"{title}: {phrases.scope(result['scope'])}", "bold")
    if not metrics["sessions"]:
        screen.say(phrases.nothing_here(result["sessions_elsewhere"]))
        return
    screen.say(phrases.headline(result["totals"], metrics["sessions"]))
    ledger(screen, result)
    _fixes(screen, result["findings"])
    _evidence(screen, result["findings"], "--json" if "team" in result else "--report")
    screen.heading("Metrics")
    screen.table((), phrases.metric_rows(metrics, result["totals"]), align="<><", flexible=2)
    screen.say()
    notes(screen, result)
    if "team" in result:
        screen.note(phrases.team_coverage(result["team"]))
    else:
        screen.note("Look closer with --layer NAME, --session last or --report report.html.")


def notes(screen: Screen, result: Result) -> None:
    for note in [phrases.SPLIT] * bool(result["ledger"]) + phrases.audit_caveats(result):
        screen.note(note)


def ledger(screen: Screen, result: Result) -> None:
    totals, lines = result["totals"], result["ledger"]
    if not lines:
        return
    known = [line for line in lines if line["cause"] != "unattributed"]
    shown, rest = (known[:CAUSES], known[CAUSES:]) if known[CAUSES + 1 :] else (known, [])
    if rest:
        sums = {name: sum(line[name] for line in rest) for name in ("tokens", "cost_usd")}
        named = {"label": ", ".join(line["label"].lower() for line in rest)}
        shown.append({"label": f"{len(rest)} smaller causes", "children": [named], **sums})
    shown += [{**line, "children": []} for line in lines if line["cause"] == "unattributed"]
    widest = max(phrases.share(line, totals) for line in shown) or 1
    rows = [
        [
            line["label"],
            phrases.cost(line["cost_usd"], totals),
            percent(phrases.share(line, totals)),
            screen.bar(phrases.share(line, totals) / widest, BAR),
            count(line["tokens"]),
            phrases.largest(line),
        ]
        for line in shown
    ]
    screen.say()
    header = ["Where it went", "Cost", "", "", "Tokens", "Largest part"]
    screen.table(header, rows, align="<>><><", flexible=5)


def _fixes(screen: Screen, found: list[Result]) -> None:
    screen.heading("What to change" if found else "No findings.")
    for number, finding in enumerate(found[:TOP], 1):
        screen.say(f"{number}. {finding['title']}: {phrases.worth(finding)}", "bold cyan")
        screen.say(finding["fix"], indent=3)


def _evidence(screen: Screen, found: list[Result], in_full: str) -> None:
    if found:
        screen.heading("Evidence")
    for number, finding in enumerate(found[:TOP], 1):
        screen.say(f"{finding['evidence']} ({phrases.sample(finding)})", lead=f"{number}. ")
        screen.say(f"Verify: {finding['verify']}", "dim", indent=3)
    if more := found[TOP:]:
        listed = ", ".join(f"{each['id']} ({phrases.worth(each)})" for each in more)
        screen.note(f"Also found, in full with {in_full}: {listed}.")
