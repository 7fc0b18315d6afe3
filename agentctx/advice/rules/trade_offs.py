"""Levers that give up quality or speed. They are priced, and left to a trial and to the user."""

import re
from collections import Counter
from collections.abc import Iterator

from agentctx.advice.advice import Advice
from agentctx.advice.evidence import Evidence
from agentctx.advice.present import LATEST, is_cheaper
from agentctx.advice.replays import Replays
from agentctx.advice.rules.settings import fix_id, is_worth
from agentctx.advice.trials import trial
from agentctx.audit.whatif.scenario import USUAL_EFFORT, Scenario
from agentctx.core import model_names
from agentctx.core.events import EFFORTS
from agentctx.core.formats import plural
from agentctx.core.prices import PriceTable

WORTH = 0.01
# Each class of model, and the next one down. A plain GPT has a mini.
_SMALLER = {"fable": "opus", "opus": "sonnet", "sonnet": "haiku", "pro": "flash"}
_SMALLER |= {"astra": "sol", "sol": "terra", "terra": "luna"}
_SAME_WORK = "The replay keeps the token counts, but it may do worse work or take more turns."


def trade_offs(evidence: Evidence, replays: Replays) -> Iterator[Advice | None]:
    latest, title, name = replays.profiles[-LATEST:], replays.agent.title, evidence.name.model
    usual = Counter(profile.model for profile in latest).most_common(1)[0][0]
    # The rig takes the model from the user's settings, which the sessions may have overridden.
    as_now = ["--model", name(usual)]
    if model := smaller(usual, replays.prices):
        wording = f"Run {title} on {model}", f"Your latest sessions use {name(usual)}.", _SAME_WORK
        arms = [f"baseline,model={model}", *as_now]
        yield _advice(replays, "smaller-model", Scenario(model=model), *wording, arms)
    helpers = Counter(model for each in replays.profiles for model in each.subagent_models)
    if helpers and (model := smaller(usual := helpers.most_common(1)[0][0], replays.prices)):
        wording = f"Run {title}'s subagents on {model}", f"Most use {name(usual)}.", _SAME_WORK
        arms = [f"baseline,subagent-model={model}", *as_now]
        yield _advice(replays, "smaller-subagents", Scenario(subagent_model=model), *wording, arms)
    effort = latest[-1].effort if latest[-1].effort in EFFORTS else USUAL_EFFORT
    if replays.agent.has_runner and (level := EFFORTS.index(effort)):
        less = EFFORTS[level - 1]
        wording = (
            f"Have {title} think less, at effort {less}",
            f"One step down from {effort} is taken to halve the thinking.",
            "Hard problems may be solved less often.",
        )
        arms = [f"effort={effort},effort={less}", *as_now]  # The default may be the lower one.
        yield _advice(replays, "less-effort", Scenario(effort=less), *wording, arms)
    if fast := sum(profile.is_fast for profile in latest):
        evidence_text = f"{fast} of your latest {plural(len(latest), 'session')} used it."
        wording = f"Turn {title}'s fast mode off", evidence_text, "Answers come more slowly."
        yield _advice(replays, "no-fast-mode", Scenario(fast=False), *wording)


def smaller(model: str, prices: PriceTable) -> str | None:
    """Return the priced model of the next class down whose version is nearest, and not newer."""
    name = model_names.bare(model.lower())
    if not (found := re.match(r"(\D+)(\d+)(?:([.-])(\d)(?!\d))?(-[a-z]+)?", name)):
        return None
    start, end = (
        re.sub(r"[a-z]+", lambda w: _SMALLER.get(w[0], w[0]), found[n] or "") for n in (1, 5)
    )
    if (start, end) == (found[1], found[5] or ""):
        end = "-mini"
    dot = found[3] or ("-" if name.startswith("claude") else ".")
    for tenths in range(10 * int(found[2]) + int(found[4] or 0), 10 * int(found[2]) - 10, -1):
        version = f"{tenths // 10}{dot}{tenths % 10}" if tenths % 10 else str(tenths // 10)
        for candidate in f"{start}{version}{end}", f"{start}{version}{end}-preview":
            if is_cheaper(candidate, model, prices):
                return candidate
    return None


def _advice(
    replays: Replays,
    id: str,
    scenario: Scenario,
    title: str,
    why: str,
    risk: str,
    arms: list[str] | None = None,
) -> Advice | None:
    if not is_worth(saving := replays.saving(scenario), replays, WORTH):
        return None
    command = trial(replays.agent.key, replays.where.project, arms) if arms else None
    if command:
        fix = "Try it on tasks from your own history first."
    elif arms:
        fix = f"The rig cannot run {replays.agent.title}, so try it on a few tasks by hand first."
    else:
        fix = "Type /fast in the agent."
    return Advice(
        title,
        why,
        fix,
        "",
        len(replays.profiles),
        "session",
        risk=risk,
        id=fix_id(replays, id),
        agent=replays.agent.key,
        saving=saving,
        command=command or "",
        trades_quality=True,
    )
