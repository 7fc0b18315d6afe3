"""Recordings of real agents, against what their scripted model was told to do and billed."""

import json
from collections import Counter

import pytest

from tests.support.home import samples
from tests.support.transcripts import actions

CLASSES = "input", "cache_read", "cache_write", "output"


@pytest.mark.parametrize("sample", samples("more-agents/*/expected.json"))
def test_a_recording_has_its_totals_and_calls_and_its_ledger_adds_up(home, sample):
    expected = json.loads((sample / "expected.json").read_text())
    ((agent, totals),) = json.loads((sample / "totals.json").read_text()).items()
    home.fill_from(sample)
    audit = home.audit(agent=agent)
    assert {name: audit["totals"][name] for name in CLASSES} == totals
    assert sum(line["tokens"] for line in audit["ledger"]) == sum(totals.values())
    spent = sum(line["cost_usd"] for line in audit["ledger"])
    assert spent == pytest.approx(audit["totals"]["cost_usd"]) and home.skipped() == {}

    def tally(all_actions):
        named = ((kind, name) for each in all_actions for kind in each for name in each[kind])
        return Counter((kind, name.removeprefix(expected["cwd"] + "/")) for kind, name in named)

    found = tally(map(actions, home.timelines().values()))
    scripted = tally(expected["scripts"].values())
    # An upgraded home also has the sessions from before, which `scripts` leaves out.
    assert found > scripted if sample.name.endswith("upgraded") else found == scripted
