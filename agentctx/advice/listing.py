"""Advice as the results carry it, with the commands that reproduce and apply it."""

import shlex
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from agentctx.advice.advice import Advice, Saving
from agentctx.advice.evidence import Evidence
from agentctx.advice.plan import plan
from agentctx.advice.rules import advise
from agentctx.api import advice as api
from agentctx.api.scope import ScopeParams
from agentctx.audit.metrics import metrics
from agentctx.audit.stats import SessionStats
from agentctx.audit.subjects import Namer
from agentctx.audit.whatif.scenario import AS_IT_WAS, Scenario
from agentctx.core.settings import Audit
from agentctx.core.totals import dollars

USUAL_DAYS = ScopeParams().days
HIDDEN = "A setting of yours stands in its way. `agentctx fix` names it."


class Listing(NamedTuple):
    """The advice for one scope."""

    evidence: Evidence
    asked: ScopeParams
    project: str | None
    advice: list[Advice]
    # For each agent with a known weekly limit, the points a week that a dollar saved here frees.
    weekly: Mapping[str, float] = MappingProxyType({})

    def advised(self) -> api.Advised:
        planned = self.plan() if self.evidence.replays else None
        chosen = {fix["id"] for fix in planned["fixes"]} if planned else set()
        found = [(each, self._finding(each, chosen)) for each in self.advice]
        return {
            "findings": [finding for each, finding in found if not each.trades_quality],
            "trade_offs": [finding for each, finding in found if each.trades_quality],
            "plan": planned,
        }

    def plan(self) -> api.Plan:
        best, agent = plan(self.advice, self.evidence.replays), self.asked.agent
        return {
            "bill_usd": dollars(self.evidence.stats.totals.cost),
            "now_usd": dollars(sum(each.bill for each in self.evidence.replays)),
            "saving_usd": dollars(best.saving),
            "saving_low_usd": dollars(best.low),
            "frees": [
                self._freed(key, saving)
                for key, saving in best.by_agent.items()
                if key in self.weekly and saving.usual
            ],
            "fixes": list(map(self.fix, best.fixes)),
            "command": self._command(
                "fix", "apply", "plan", *(["--agent", agent] if agent else [])
            ),
        }

    def fixes(self) -> list[api.OfferedFix]:
        return [self.fix(each) for each in self.advice if each.action]

    def fix(self, advice: Advice) -> api.OfferedFix:
        finding, replays = self._finding(advice, set()), self.evidence.replays
        own = [each for each in replays if advice.agent in (None, each.agent.key)]
        return {
            "id": finding["fix_id"] or "",
            "agent": advice.agent,
            "title": advice.title,
            "evidence": advice.evidence,
            "risk": advice.risk,
            "metric": advice.action.metric if advice.action else "",
            "saving_usd": finding["saving_usd"],
            "saving_low_usd": finding["saving_low_usd"],
            "basis": "what-if" if advice.saving else "ceiling",
            "project": self.project and self.evidence.name.hide("project", self.project),
            "sessions": sum(len(each.profiles) for each in own),
            "command": finding["command"] or "",
        }

    def _finding(self, advice: Advice, planned: set[str]) -> api.Finding:
        saving, action, redact = advice.saving, advice.action, self.asked.redact
        id, fix_id = advice.answered or advice.id, action and action.id
        # Advice with options of its own rests on all the agents that were asked about.
        only = ["--agent", self.asked.agent] if advice.options and self.asked.agent else []
        command = self._command("fix", "apply", fix_id, *only) if fix_id else advice.command
        verify = advice.verify
        if saving:
            options = [*whatif_options(saving.scenario), "--agent", advice.agent or ""]
            options = [*advice.options, *only] if advice.options else options
            verify = f"`{self._command('whatif', *options)}` replays it."
        if redact and (advice.is_private or (saving and saving.scenario.drop)):
            verify, command = "`agentctx fix` lists it.", command and "agentctx fix"
        if redact and advice.is_private:
            hidden = self.evidence.name.hide("fix", advice.id)
            id, fix_id = advice.answered or hidden, fix_id and hidden
        if redact and self.project and self.project in command:
            command = "agentctx fix"
        finding: api.Finding = {
            "id": id,
            "title": advice.title,
            "evidence": advice.evidence,
            "fix": advice.fix,
            "verify": verify,
            "sample_size": advice.sample,
            "sample_unit": advice.unit,
            "tokens": advice.waste.tokens,
            "cost_usd": dollars(advice.waste.cost),
            "basis": advice.waste.basis,
            "agent": advice.agent,
            "risk": advice.risk,
            "saving_usd": dollars(saving.usual) if saving else None,
            "saving_low_usd": dollars(saving.low) if saving else None,
            "curve": list(map(_point, advice.curve)),
            "fix_id": fix_id,
            "in_plan": fix_id in planned,
            "command": command or None,
            "blocked": (HIDDEN if redact else advice.blocked) if advice.blocked else None,
        }
        if saving and advice.agent and advice.agent in self.weekly:
            finding["frees"] = self._freed(advice.agent, saving)
        return finding

    def _freed(self, agent: str, saving: Saving) -> api.Freed:
        usual, low = (
            round(dollars(each) * self.weekly[agent], 2) for each in (saving.usual, saving.low)
        )
        return {"agent": agent, "points": usual, "low_points": low}

    def _command(self, *words: str) -> str:
        """Return the command, with the options that make it rest on the same sessions."""
        asked, options = self.asked, []
        if asked.everywhere:
            options.append("--all")
        elif asked.repo is not None and self.project and not asked.redact:
            options += ["--repo", self.project]
        for name, day in ("--since", asked.since), ("--until", asked.until):
            options += [name, day] if day else []
        if asked.days != USUAL_DAYS and not (asked.since or asked.until):
            options += ["--days", str(asked.days)]
        return shlex.join(["agentctx", *words, *options])


def findings_in(stats: SessionStats, thresholds: Audit, name: Namer) -> Listing:
    """Return the advice that figures alone give, where there are no sessions to replay."""
    evidence = Evidence(stats, metrics(stats, thresholds), thresholds, name)
    return Listing(evidence, ScopeParams(), None, advise(evidence))


def whatif_options(scenario: Scenario) -> Iterator[str]:
    for name, value, default in zip(scenario._fields, scenario, AS_IT_WAS, strict=True):
        option = f"--{name.replace('_', '-')}"
        if name == "drop":
            for kind, _, part in (each.partition(":") for each in sorted(scenario.drop)):
                yield from (f"--drop-{kind}", part)
        elif name == "fast" and value is not None:
            yield from (option, "on" if value else "off")
        elif value != default:
            yield from [option] if value is True else [option, str(value)]


def _point(saving: Saving) -> api.CurvePoint:
    return {
        "value": saving.scenario.compact_at or saving.scenario.cap_output or 0,
        "saving_usd": dollars(saving.usual),
        "saving_low_usd": dollars(saving.low),
    }
