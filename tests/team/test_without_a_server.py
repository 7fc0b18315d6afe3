import socket
import sys

import pytest
from freezegun import freeze_time
from hypothesis import given
from hypothesis import strategies as st

from agentctx.core.caller import Caller
from agentctx.core.errors import UsageError
from agentctx.core.git.identity import remote_name
from agentctx.operations.setup import config
from agentctx.team.server import must_encrypt, name_of
from tests.doctor.support import expect
from tests.support.transcripts import Claude


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Tea/Kettle.git",
        "example.com:tea/kettle",
        "ssh://git@example.com:2222/tea/kettle.git/",
        "https://ann:p@ss/w#rd@example.com/tea/kettle",
        "https://example.com/tea/kettle.git?token=a@b",
        "git://example.com/tea/kettle",
    ],
)
def test_every_spelling_of_a_remote_gives_one_name(url):
    assert remote_name(url) == "example.com/tea/kettle"


@pytest.mark.parametrize(
    "url", ["/srv/git/kettle.git", "file:///srv/kettle/.git", "../kettle", r"\\nas\ann\kettle"]
)
def test_a_remote_that_is_a_path_gives_only_its_last_part(url):
    assert remote_name(url) == "kettle"


@pytest.mark.parametrize(
    "url", ["box:/home/ann/hidden/kettle", "ssh://box/Users/ann/kettle/.git", "box:~/a/kettle.git"]
)
def test_a_remote_in_a_home_folder_on_another_machine_gives_only_its_last_part(url):
    assert remote_name(url) == "kettle"
    assert remote_name("git@example.com:home/kettle") == "example.com/home/kettle"


@given(st.text(":/@?#%. ", max_size=4), st.text(":/@?#%. ", max_size=4))
def test_no_part_of_a_password_is_in_a_projects_name(first, second):
    assert "zq" not in remote_name(f"https://ann:zq{first}zq{second}zq@example.com/tea/kettle.git")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:zq@127.0.0.1:1/team",
        "postgresql://ann:a@zq@127.0.0.1:1/team",
        "postgresql://ann:zq/zq@127.0.0.1:1/team",
        "postgresql://127.0.0.1:1/team?password=zq",
        "host=127.0.0.1 port=1 password=zq",
        "mysql://ann:zq@127.0.0.1:1/team",
        "postgresql://ann@corp:zq@127.0.0.1:1/team",
        "postgresql://127.0.0.1:1/team?pass%77ord=zq",
        "host=127.0.0.1 port=1 password = zq",
        "ann:zq@127.0.0.1:1/team",
    ],
)
def test_a_password_in_the_settings_is_refused_and_not_repeated(home, url):
    home.configure(f'[team]\nurl = "{url}"')
    with pytest.raises(UsageError, match="pgpass") as refusal:
        home.run("team_push")
    assert "zq" not in str(refusal.value)
    assert home.totals()["requests"] == 0
    asking = Caller(str(home.path), str(home.path), home.env), home.folders
    assert "zq" not in str([config.settings(*asking, "team"), expect(home, "team", "fail")])
    with pytest.raises(UsageError, match="pgpass"):
        config.set_values(*asking, {"team.url": url}, shared=False)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"host": "8.8.8.8"}, True),  # A number needs no look-up, and nothing connects.
        ({"host": "/run/postgresql,2001:4860::1"}, True),
        ({"host": "8.8.8.8", "sslmode": "disable"}, False),
        ({"host": "127.0.0.1,10.0.0.7"}, False),
        ({}, False),
    ],
)
def test_a_server_on_the_internet_must_encrypt_unless_the_url_says_otherwise(given, expected):
    assert must_encrypt(given) == expected


def test_a_server_that_variables_name_is_not_taken_for_the_local_one(monkeypatch):
    assert name_of("postgresql:///team") == "localhost/team"
    monkeypatch.setenv("PGHOST", "db.invalid")
    assert name_of("postgresql:///team") == "db.invalid/team"


def test_a_url_of_another_kind_is_not_saved(home):
    asking = Caller(str(home.path), str(home.path), home.env), home.folders
    with pytest.raises(UsageError, match="postgresql://"):
        config.set_values(*asking, {"team.url": "db.example.com"}, shared=False)
    for url in ("postgres://ann%40corp@db:5432/team", "service=team"):
        assert config.set_values(*asking, {"team.url": url}, shared=False)["changed"]


def test_a_model_that_is_named_by_its_path_leaves_only_its_last_part(home):
    names = "/home/ann/a.gguf", "local//srv/b", "C:\\ann\\c", "~/own/d", "qwen/coder:7b"
    home.add(*(Claude(f"s{n}", model=name).turn() for n, name in enumerate(names)))
    sent = home.run("team_push", dry_run=True)["models"]
    assert sent == ["a.gguf", "b", "c", "d", "qwen/coder:7b"]


def test_an_exclusion_that_excludes_nothing_is_refused(home):
    home.add(Claude(cwd="/own/diary").turn())
    home.configure('[team]\nexclude = ["/own", "~/persnal"]')
    with pytest.raises(UsageError, match=r"no folder .*persnal"):
        home.run("team_push", dry_run=True)
    home.configure('[team]\nexclude = ["/own/*"]')
    with pytest.raises(UsageError, match="no patterns"):
        home.run("team_push", dry_run=True)


def test_doctor_skips_the_team_until_it_is_set_and_then_names_what_is_missing(home, monkeypatch):
    expect(home, "team", "skipped")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        home.configure(f'[team]\nurl = "postgresql://127.0.0.1:{closed.getsockname()[1]}/team"')
        expect(home, "team", "fail", "refused")
        monkeypatch.setitem(sys.modules, "psycopg", None)
        assert "[team]" in expect(home, "team", "fail", "the team extra")["remedy"]


def test_a_dry_run_needs_no_server(home):
    home.add(Claude().turn())
    result = home.run("team_push", dry_run=True)
    assert (result["requests"], result["projects"]) == (1, ["kettle"])
    assert "team.url" in result["notices"][0]


def test_nothing_is_due_until_a_schedule_is_set_and_a_failure_waits_its_turn(home):
    home.configure('[team]\nurl = "nonsense"')
    assert not home.run("team_push_due")["due"]
    home.configure('[team]\nurl = "nonsense"\nevery_minutes = 30')
    with freeze_time("2026-03-02 09:00") as clock:
        assert home.run("team_push_due")["due"]
        with pytest.raises(UsageError):
            home.run("team_push")
        clock.tick(29 * 60)
        assert not home.run("team_push_due")["due"]
        clock.tick(60)
        assert home.run("team_push_due")["due"]


@pytest.mark.parametrize("line", ["usage --by host", "audit --team --layer cache"])
def test_options_that_do_not_go_together_name_the_remedy(home, line):
    assert "--team" in home.cli(*line.split(), code=2).stderr
