"""`team leave` removes one's own rows, and nothing brings them back unasked."""

import shutil

import pytest

from agentctx.core.errors import AgentctxError
from agentctx.team import leaving, push
from tests.doctor.support import expect
from tests.support.transcripts import Claude, jsonl
from tests.team.support import clone, rows, sent, waiting
from tests.team.test_overlap import assert_same_usage, history

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("store_is_gone", [True, False])
def test_only_random_ids_stay_of_a_user_who_has_left(team, store_is_gone):
    laptop, box = team.join(), team.join(host="box")
    laptop.add(Claude("a", clone(laptop, "app", "https://example.com/tea/kettle")).turn())
    box.add(*history())
    box.run("forget", session="u")
    sent(laptop), sent(box)
    if store_is_gone:
        shutil.rmtree(laptop.store.parent)
        shutil.rmtree(laptop.path / ".claude")
    before = team.dump()
    assert "laptop (1 request)" in laptop.cli("team", "leave", code=2).stderr
    assert laptop.json("team", "leave", "--dry-run")["removed"] > 1
    assert team.dump() == before
    laptop.cli("team", "leave", "--yes")
    tables = team.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'agentctx'")
    filled = {name for (name,) in tables if team.sql(f"TABLE agentctx.{name}")}
    assert filled == {"format", "departure"}
    assert laptop.json("team", "leave", "--yes")["removed"] == 0


def test_a_colleagues_copies_count_as_if_the_leaver_had_never_pushed(team, monkeypatch):
    monkeypatch.setattr(leaving, "BATCH", 3)
    ann, bo = team.join(), team.join("bo")
    ann.add(*history())
    for transcript in history()[1::2]:
        bo.write(transcript.name, jsonl(transcript.lines[:-1]))
    sent(ann), sent(bo)
    ann.run("team_leave")
    assert_same_usage(bo, bo)
    assert list(rows(bo, "user")) == ["bo"]
    assert sent(bo) == (0, 0)


@pytest.mark.parametrize("more", ["", 'projects = ["kettle"]'])
def test_no_machine_of_the_user_pushes_again_until_it_is_told_to(team, more):
    laptop, box = team.join(more=more), team.join(host="box", more=more)
    for name, member in (("a", laptop), ("b", box)):
        member.add(Claude(name).turn())
        sent(member)
    laptop.run("team_leave")
    expect(laptop, "team", "ok", "You have left")
    shutil.rmtree(laptop.store.parent)
    for member in (laptop, box, box):
        assert waiting(member) == ["kettle"]
    assert "ann" not in team.dump()
    assert (sent(box), waiting(box)) == ((1, 0), [])
    assert rows(box, "host") == {"box": 1}


def test_one_machine_can_leave_by_itself(team):
    laptop, box = team.join(), team.join(host="box")
    for name, member in (("a", laptop), ("b", box)):
        member.add(Claude(name).turn())
        sent(member)
    assert "no machine bxo" in laptop.cli("team", "leave", "--host", "bxo", "-y", code=2).stderr
    laptop.run("team_leave", host="box")
    assert (waiting(laptop), waiting(box)) == ([], ["kettle"])
    assert rows(laptop, "host") == {"laptop": 1}


def test_a_push_that_is_under_way_on_another_machine_stops(team, monkeypatch):
    laptop, box = team.join(), team.join(host="box")
    box.add(Claude("a").turn(), Claude("b").turn())
    changes = push.changes

    def overtaken_by_leaving(*args):
        for change in changes(*args):
            yield change
            laptop.run("team_leave")

    monkeypatch.setattr(push, "BATCH", 1)
    monkeypatch.setattr(push, "changes", overtaken_by_leaving)
    with pytest.raises(AgentctxError, match="team leave"):
        sent(box)
    assert not any(word in team.dump() for word in ("kettle", "ann"))
