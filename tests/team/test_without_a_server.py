import pytest
from freezegun import freeze_time
from hypothesis import given
from hypothesis import strategies as st

from agentctx.core.errors import UsageError
from agentctx.team.naming import of_url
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
    assert of_url(url) == "example.com/tea/kettle"


@pytest.mark.parametrize("url", ["/srv/git/kettle.git", "file:///srv/kettle/.git", "../kettle"])
def test_a_remote_that_is_a_path_gives_only_its_last_part(url):
    assert of_url(url) == "kettle"


@given(st.text(":/@?#%. ", max_size=4), st.text(":/@?#%. ", max_size=4))
def test_no_part_of_a_password_is_in_a_projects_name(first, second):
    assert "zq" not in of_url(f"https://ann:zq{first}zq{second}zq@example.com/tea/kettle.git")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:zq@127.0.0.1:1/team",
        "postgresql://ann:a@zq@127.0.0.1:1/team",
        "postgresql://ann:zq/zq@127.0.0.1:1/team",
        "postgresql://127.0.0.1:1/team?password=zq",
        "host=127.0.0.1 port=1 password=zq",
        "mysql://ann:zq@127.0.0.1:1/team",
    ],
)
def test_a_password_in_the_settings_is_refused_and_not_repeated(home, url):
    home.configure(f'[team]\nurl = "{url}"')
    with pytest.raises(UsageError, match="pgpass") as refusal:
        home.run("team_push")
    assert "zq" not in str(refusal.value)
    assert home.totals()["requests"] == 0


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
