"""Checks where the transcripts are, and that all of them could be read and priced."""

import json
import os
from collections import Counter

from agentctx.core import skips
from agentctx.core.agents import VARIABLES
from agentctx.core.formats import plural, some
from agentctx.operations.doctor.environment import Environment, History
from agentctx.operations.doctor.finding import Blocked, Finding, Findings
from agentctx.views.sources import miscount

_FOLDER_VARIABLES = [name for name, variable in VARIABLES.items() if variable.is_folder]


def roots(environment: Environment) -> Findings:
    scan, caller = environment.scan, environment.caller
    closed = [*scan.closed, *(path for path in scan.files if not os.access(path, os.R_OK))]
    if closed:
        found = f"This shell cannot read {some(map(os.fsdecode, closed))}."
        yield Finding("fail", found, "Give yourself access, as with `chmod -R u+rX`.")
    at_home = caller._replace(cwd=caller.home)
    named = [(name, caller.location(name)) for name in _FOLDER_VARIABLES if caller.env.get(name)]
    for agent, extras in environment.settings.roots.items():
        named += [(f"{agent} under [roots]", at_home.absolute(extra)) for extra in extras]
    for name, path in named:
        if path and "," not in path and not os.path.exists(path):
            yield Finding("warn", f"{name} names {path}, which is not there.", "Correct it.")
    if counts := Counter(file.agent for file in scan.files.values()):
        shares = ", ".join(f"{agent} {number:,}" for agent, number in counts.most_common())
        yield Finding("ok", f"This shell sees {plural(len(scan.files), 'transcript')}: {shares}.")
    elif not closed:
        yield Finding(
            "warn",
            "No transcripts were found.",
            "`agentctx sources` lists where it looked. If yours are elsewhere, add the folder "
            f"under [roots] in {environment.folders.settings}.",
        )


def formats(environment: Environment) -> Findings:
    if not environment.scan.files:
        raise Blocked("There are no transcripts.")
    history = environment.history
    skipped = history.skipped["reasons"].items()
    reasons = Counter({why: count for why, count in skipped if skips.may_hide_usage(why)})
    unknown = Counter({why: n for why, n in reasons.items() if why.startswith(skips.UNKNOWN)})
    if unknown:
        yield Finding(
            "warn",
            f"An agent has changed its format: {_listed(unknown)}. Any usage in these records is "
            "not counted.",
            "Upgrade agentctx, which then reads them again. If that does not help, report these "
            "names. `agentctx sources` says where they are.",
        )
    if others := reasons - unknown:
        yield Finding(
            "warn",
            f"Skipped: {_listed(others)}.",
            "`agentctx sources` names the files. A crash leaves a torn line, and that is harmless; "
            "for many, upgrade agentctx. After mending a file, run `agentctx sources --reingest`.",
        )
    if not reasons:
        yield Finding("ok", f"Nothing that may hold usage was skipped.{_extent(history)}")


def totals(environment: Environment) -> Findings:
    history = environment.history
    if history.left_out:
        raise Blocked("Not all transcripts have been read yet. Run `agentctx sources --check`.")
    if not history.compared:
        raise Blocked("The newest transcripts have no totals of the agents' own to compare with.")
    if history.miscounts:
        remedy = "Upgrade agentctx. `agentctx sources --check` shows where, and how to report it."
        yield Finding("warn", miscount(history.miscounts), remedy)
    else:
        found = plural(history.compared, "total")
        yield Finding("ok", f"Our count agrees with {found} that the agents wrote lately.")


def prices(environment: Environment) -> Findings:
    history = environment.history
    if not (models := history.models):
        raise Blocked("No usage is recorded.")
    unpriced = Counter({name: totals.unpriced_requests for name, totals in models.items()})
    if unpriced := +unpriced:
        name = json.dumps(unpriced.most_common()[0][0], ensure_ascii=False)
        yield Finding(
            "warn",
            f"Requests without a price, and so missing from every cost: {_listed(unpriced)}.",
            f"In {environment.folders.settings}, add `[prices.{name}]` with "
            "`input` and `output` in dollars per million tokens; likewise for any other.",
        )
    else:
        used = plural(len(models), "model")
        yield Finding("ok", f"Every request has a price ({used}).{_extent(history)}")


def _listed(counts: Counter[str]) -> str:
    return some((f"{name} ({number:,})" for name, number in counts.most_common()), 6)


def _extent(history: History) -> str:
    older = plural(history.left_out, "older transcript")
    return f" Not looked at: {older}, which `agentctx sources` reads." if history.left_out else ""
