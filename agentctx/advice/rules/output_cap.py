"""Capping the output of commands: the cap that saves most at the low end."""

from collections.abc import Iterator

from agentctx.advice.actions import Lever
from agentctx.advice.advice import Advice
from agentctx.advice.evidence import Evidence
from agentctx.advice.replays import Replays
from agentctx.advice.rules.settings import is_worth, with_setting
from agentctx.audit.whatif.scenario import Scenario
from agentctx.core.formats import plural
from agentctx.ingest.sources.tuning import Cap

CAPS = 8000, 16_000, 24_000  # Characters. Less would cut the report of a few failing tests.
WORTH = 0.002


def output_cap(evidence: Evidence, replays: Replays) -> Iterator[Advice | None]:
    if not (limits := replays.agent.limits):
        return
    before = replays.in_force.cap or limits.shell
    curve = tuple(replays.saving(Scenario(cap_output=cap)) for cap in CAPS if cap < before)
    if not (good := [each for each in curve if is_worth(each, replays, WORTH)]):
        return
    saving = max(good, key=lambda each: each.low)
    cap = saving.scenario.cap_output or 0
    advice = Advice(
        f"Cap {replays.agent.title}'s shell output at {cap:,} characters",
        f"{plural(saving.outcome.results_capped, 'result')} ran longer, and went out again with "
        "each later request. The low end has the agent fetch the rest of one in three.",
        "Lower the most that the agent shows the model of one command's output.",
        "",
        saving.outcome.results_capped,
        "result",
        risk="Longer output goes to a file, which may take the agent another turn to read."
        if limits.has_preview
        else "Longer output is cut, MCP results too, and the agent may have to ask for the rest.",
        id="cap-shell-output",
        answers=("oversized-results",),
        saving=saving,
        curve=curve,
        is_safe=True,
    )
    lever = Lever("cap_output", cap, before)
    yield with_setting(advice, evidence, replays, Cap(cap), lever, "result_tokens")
