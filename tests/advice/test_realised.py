"""The follow-up of a setting, against the bill of the same work without it."""

import pytest
from freezegun import freeze_time

from agentctx.views import digest
from agentctx.views.render import html, markdown
from tests.support.home import repository
from tests.support.long_sessions import days_ago, long
from tests.support.transcripts import Claude


class Followed:
    """A project in which a fix was applied ten days ago."""

    def __init__(self, home, id, session):
        self.home, self.path = home, repository(home.path / "app")
        home.add(*(session(f"old{n}", self.path, 20 - n) for n in range(6)))
        with freeze_time(days_ago(10)):
            self.diff = home.run("apply_fix", cwd=self.path, id=id)["diff"]
        self.cost_before = home.totals()["cost_usd"]

    def after(self, session, count=6):
        for n in range(count):
            self.home.add(session(f"new{n}", self.path, 8 - n))
        (found,) = self.home.run("fixes", cwd=self.path)["follow_ups"]
        return found

    def true_saving(self):
        return 2 * self.cost_before - self.home.totals()["cost_usd"]


def growing(id, path, ago, **more):
    return long(id, path, 90, ago=ago, **more)


def noisy(id, path, ago, capped=False, fetched=False, failures=0):
    session = Claude(id, path, days_ago(ago)).prompt()
    for step in range(4):
        session.capped(f"make {step}", 25_000) if capped else session.shell(
            f"make {step}", size=25_000
        )
        if fetched:
            session.turn("Read", file_path=f"/home/s/tool-results/{step}.txt", size=25_000)
        for attempt in range(failures):
            session.shell(f"try {step} {attempt}", failed=True)
        session.edit("a.py")
    return session.turn()


@pytest.fixture
def compacted(home):
    followed = Followed(home, "compact", growing)
    followed.threshold = int(followed.diff[0].split()[-1]) - 33_000
    return followed


@pytest.mark.parametrize("rereads", [0, 3])
def test_the_realised_saving_is_the_difference_between_the_bills(compacted, rereads):
    found = compacted.after(lambda *given: growing(*given, at=compacted.threshold, rereads=rereads))
    assert (found["verdict"], found["realised"]["effect"]) == ("helped", "in effect")
    assert found["realised"]["saving_usd"] == pytest.approx(compacted.true_saving(), rel=0.05)


def test_a_few_sessions_give_an_amount_but_no_verdict(compacted):
    found = compacted.after(lambda *given: growing(*given, at=compacted.threshold), count=4)
    assert found["verdict"] == "too early to tell" and found["realised"]["saving_usd"] > 0


def test_a_setting_that_the_agent_ignores_is_said_to_be_ignored(compacted, home):
    found = compacted.after(growing)
    assert (found["realised"]["effect"], found["realised"]["saving_usd"]) == ("ignored", 0)
    assert found["verdict"] != "helped" and "Not in effect" in home.cli("digest").stdout


def test_shorter_sessions_are_not_taken_for_the_settings_work(compacted):
    found = compacted.after(
        lambda id, path, ago: long(id, path, 5, ago=ago).compact("manual").turn()
    )
    assert (found["verdict"], found["realised"]["effect"]) == ("too early to tell", "not seen yet")


def test_a_setting_that_was_removed_by_hand_is_offered_again(compacted, home):
    (compacted.path / ".claude/settings.local.json").write_text("{}")
    assert compacted.after(growing, count=0)["realised"]["effect"] == "removed"
    assert home.run("apply_fix", cwd=compacted.path, id="compact")["diff"] == compacted.diff


@pytest.mark.parametrize(
    ("more", "verdict"), [({}, "Helped"), ({"fetched": True}, "Hurt"), ({"failures": 9}, "Hurt")]
)
def test_the_digest_leads_with_the_verdict_and_a_loss_comes_with_its_undo(home, more, verdict):
    followed = Followed(home, "cap-shell-output", noisy)
    found = followed.after(lambda *given: noisy(*given, capped=True, **more))
    assert found["verdict"] == verdict.lower()
    if "failures" not in more:
        assert found["realised"]["saving_usd"] == pytest.approx(followed.true_saving(), rel=0.2)
    made = home.run("digest")
    assert made["realised_usd"] == found["realised"]["saving_usd"]
    for text in (markdown.render(digest.summary(made)), html.render(digest.summary(made))):
        assert text.index(f"{verdict}: Cap") < text.index("Top projects")
        assert ("agentctx fix undo cap-shell-output" in text) == (verdict == "Hurt")
    assert digest.notification(made)[1].startswith(verdict)


def test_a_longer_cache_is_credited_with_the_pauses_that_it_bridged(home):
    def pausing(id, path, ago, hourly=False):
        session = Claude(id, path, days_ago(ago)).prompt().turn(hourly=hourly)
        for _ in range(5):
            session.wait(minutes=10).prompt().turn(cached=hourly, hourly=hourly)
        return session

    followed = Followed(home, "cache-ttl-1h", pausing)
    found = followed.after(lambda *given: pausing(*given, hourly=True))
    assert found["verdict"] == "helped"
    assert found["realised"]["saving_usd"] == pytest.approx(followed.true_saving(), rel=0.01)


def test_a_server_that_is_gone_is_credited_with_its_size(home):
    def starting(id, path, ago, **servers):
        session = Claude(id, path, days_ago(ago)).tools(**servers)
        session.pending = (4000 + sum(servers.values())) * 2 // 7
        return session.prompt().turn().turn().turn()

    followed = Followed(home, "disable-mcp-idle", lambda *given: starting(*given, a=9, idle=70_000))
    found = followed.after(lambda *given: starting(*given, a=9))
    assert found["verdict"] == "helped"
    assert found["realised"]["saving_usd"] == pytest.approx(followed.true_saving(), rel=0.05)
