import random
import shutil

import pytest

from agentctx.core.errors import AgentctxError, UsageError
from tests.faults import old_store
from tests.ingest.test_codex_lineage import descend, turn
from tests.store.test_repositories import URL, checkout
from tests.support.transcripts import Claude, Codex, mixed_history


def history():
    parent = turn(Codex("p")).say().record(100)
    twins = [
        turn(descend(parent, id, without=["token_usage_record"])).say().count(30) for id in "qr"
    ]
    return [*mixed_history(), parent, *twins]


def report(home):
    audit = home.audit()
    assert audit["totals"] == home.totals()
    return home.run("usage", by="session")["rows"], audit["ledger"]


@pytest.mark.parametrize("seed", range(6))
def test_merging_stores_in_any_order_gives_the_totals_of_one_home(home, seed):
    """Each store has some of the files, some of them cut short, and one has each file whole."""
    dice, parts = random.Random(seed), [home.another() for _ in range(3)]
    for each in history():
        whole, *others = dice.sample(parts, dice.randint(1, 3))
        whole.add(each)
        for part in others:
            part.write(each.name, each.data[: dice.randint(0, len(each.data))])
    for part in parts:
        part.run("store_backup", file="copy.db")
    (one := home.another()).add(*history())
    for _ in range(2):
        merged = home.another()
        for part in [*dice.sample(parts, 3), dice.choice(parts)]:
            merged.run("store_merge", file=str(part.path / "copy.db"))
        assert report(merged)[0] == report(one)[0]


def test_a_merge_brings_the_events_and_a_second_one_adds_no_row(home):
    other = home.another()
    other.add(*history())
    expected = report(other)
    home.run("store_merge", file=str(other.store))
    rows = home.sql("SELECT (SELECT count(*) FROM sighting), (SELECT count(*) FROM segment)")
    home.run("store_merge", file=str(other.store))
    assert report(home) == expected
    assert (
        home.sql("SELECT (SELECT count(*) FROM sighting), (SELECT count(*) FROM segment)") == rows
    )
    home.add(*history())
    assert report(home) == expected


def test_projects_are_matched_by_remote_and_not_by_path(home):
    other, app = home.another(), home.path / "app"
    other.add(Claude("theirs", checkout(app, URL)).turn())
    other.totals()
    shutil.rmtree(app)
    mine = checkout(home.path / "kettle", URL)
    home.add(Claude("mine", mine).turn(), Claude("pay", checkout(app, f"{URL}-pay")).turn())
    home.run("store_merge", file=str(other.store))
    assert home.rows("project") == {str(mine): 2, str(app): 1}


def test_what_either_store_has_forgotten_stays_forgotten(home):
    other = home.another()
    for each, forgotten in ((home, "a"), (other, "b")):
        each.add(*(Claude(id).turn() for id in "abc"))
        each.run("forget", session=forgotten)
    said = home.cli("store", "merge", other.store, code=2).stderr
    assert "would remove 1 request, forgotten there" in said and "--yes" in said
    assert list(home.rows("session")) == ["b", "c"]
    home.cli("store", "merge", other.store, "--yes")
    assert list(home.rows("session")) == ["c"]


def test_a_store_of_an_older_format_is_merged_and_left_as_it_was(home):
    old_store.restore(old := home.another())
    before = old.store.read_bytes()
    totals = home.run("store_merge", file=str(old.store))["totals"]
    assert (totals, old.store.read_bytes()) == (old_store.REPORTED["audit"]["totals"], before)


def test_a_wrong_file_is_refused_by_name_and_never_overwritten(home):
    notes = home.write("notes.txt", "mine")
    with pytest.raises(UsageError, match="no agentctx store"):
        home.run("store_backup", file="notes.txt")
    with pytest.raises(AgentctxError, match="txt is not a sound agentctx store"):
        home.run("store_merge", file="notes.txt")
    with pytest.raises(UsageError, match="is not a file"):
        home.run("store_merge", file="missing.db")
    assert notes.read_text() == "mine"
