"""A server and a store in the first released formats, and a team that upgrades bit by bit."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from agentctx.core.folders import APPLICATION_ID
from agentctx.store import migrations
from tests.support.home import git
from tests.support.postgres import PASSWORD
from tests.support.transcripts import Claude
from tests.team.support import clone, rows, sent, waiting
from tests.team.test_overlap import assert_same_usage, history

pytestmark = pytest.mark.slow
KETTLE, URN = "example.com/tea/kettle", "example.com/tea/urn"


def as_released(team, *members):
    """Take away all that the released version did not write."""
    team.sql("DROP TABLE agentctx.project, agentctx.descent, agentctx.departure, agentctx.asking")
    team.sql("DROP FUNCTION agentctx.refuse_departed CASCADE")
    team.sql("ALTER TABLE agentctx.format DROP COLUMN steps")
    team.sql("UPDATE agentctx.holding SET stamp = 0")
    for member in members:
        member.sql("DELETE FROM consent")


def test_a_released_server_opens_whole_and_released_programs_may_go_on_using_it(home, team):
    ann, bo = team.join(), team.join("bo")
    home.add(*history()), ann.add(*history()[::2]), bo.add(*history()[1::2])
    sent(ann), sent(bo)
    as_released(team, ann, bo)
    assert_same_usage(ann, home)
    for member in (ann, bo):
        assert waiting(member) == []
        assert_same_usage(member, home)
    assert team.sql("SELECT version, steps FROM agentctx.format") == [(1, 2)]


def test_what_was_pushed_before_the_upgrade_goes_on_and_only_new_projects_wait(team):
    (ann := team.join()).add(Claude("a").turn())
    sent(ann)
    as_released(team, ann)
    ann.add(Claude("b").turn(), Claude("c", "/own/diary").turn())
    assert "diary" in ann.cli("team", "push").stderr
    assert rows(ann, "project") == {"kettle": 2}


def test_a_member_may_upgrade_before_the_owner_and_needs_no_new_grant_after(team):
    owner, member = team.join(), team.join("cy")
    for name, each in (("a", owner), ("b", member)):
        each.add(Claude(name, clone(each, "app", f"https://{KETTLE}")).turn())
        sent(each)
    as_released(team, owner, member)
    team.sql(f"CREATE ROLE cy LOGIN PASSWORD '{PASSWORD}'")
    team.sql("GRANT USAGE ON SCHEMA agentctx TO cy")
    team.sql("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA agentctx TO cy")
    member.env["AGENTCTX_TEAM_URL"] = team.url.replace("owner@", "cy@")
    git(member.path / "app", "remote", "set-url", "origin", f"https://{URN}")
    assert waiting(member) == []
    assert rows(member, "project") == {KETTLE: 1, URN: 1}
    waiting(owner), waiting(member)
    assert rows(member, "project") == {URN: 2}
    as_released(team, owner, member)
    assert "each of them" in member.run("team_leave")["notices"][0]
    assert waiting(member) == [URN]
    assert rows(member, "user") == {"ann": 1}


def test_a_released_store_keeps_a_deleted_projects_name_when_its_folder_is_reused(home, team):
    ann = team.join()
    home.add(Claude("a", folder := ann.path / "app").turn())
    home.totals()
    ann.store.parent.mkdir(parents=True)
    with closing(sqlite3.connect(ann.store)) as db, db:
        db.executescript(";".join(migrations.STEPS[:5]))
        db.executescript(f"PRAGMA user_version = 5; PRAGMA application_id = {APPLICATION_ID}")
        db.execute("ATTACH ? AS newer", (str(home.store),))
        for table in ("reading", "thread", "sighting", "segment", "rollup"):
            columns = ", ".join(row[1] for row in db.execute(f"PRAGMA main.table_info({table})"))
            db.execute(f"INSERT INTO {table} SELECT {columns} FROM newer.{table}")
        db.execute("INSERT INTO remote VALUES (?, ?)", (str(folder), KETTLE))
    shutil.rmtree(home.path / ".claude")
    clone(ann, "app", f"https://{URN}")
    sent(ann)
    assert rows(ann, "project") == {KETTLE: 1}


def test_a_machine_on_the_release_is_named_and_cannot_push_once_its_user_has_left(team):
    laptop, box, bo = team.join(), team.join(host="box"), team.join("bo")
    for name, member in zip("abc", (laptop, box, bo), strict=True):
        member.add(Claude(name).turn())
        sent(member)
    assert not bo.run("team_status").get("notices")
    ((id,),) = team.sql(  # As the release ends a push.
        "UPDATE agentctx.machine SET pushed_at = pushed_at + 1 WHERE host = 'box' RETURNING id"
    )
    for member, op in (bo, "team_status"), (laptop, "team_push"):
        assert "Every project of box (ann)" in member.run(op)["notices"][0]
    assert not bo.run("team_push").get("notices")
    laptop.run("team_leave")
    with pytest.raises(Exception, match="has left the team"):  # As it begins one.
        team.sql(f"INSERT INTO agentctx.machine VALUES ({id}, 'ann', 'box')")
