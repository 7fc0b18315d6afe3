from tests.support.long_sessions import days_ago
from tests.support.transcripts import Claude


def work(id, days, cwd):
    return Claude(id, str(cwd), days_ago(days)).turn()


def test_an_empty_month_shows_the_latest_history_and_says_so(home, project):
    here = project.root
    home.add(work("s1", 200, here), work("s2", 100, here), work("s3", 90, here))
    home.add(work("other", 1, "/work/lid"))
    shown = " ".join(project.cli("audit").stdout.split())
    assert "this is the latest history" in shown and "covers all 3 sessions" in shown
    assert "in 2 sessions" in shown

    result = project.json("audit")
    assert (result["totals"]["requests"], result["scope"]["days"]) == (0, 30)
    latest = result["latest"]
    assert latest["audit"]["totals"] == project.json("audit", "--since", latest["since"])["totals"]
    assert latest["audit"]["totals"]["requests"] == 2 and not latest["all_projects"]
    assert "latest" not in project.json("audit", "--days", "30")
    assert "No sessions" in project.cli("audit", "--days", "30").stdout

    assert "latest history" in project.cli("audit", "--open").stderr
    assert f"{latest['since']} to now" in home.folders.report.read_text()


def test_a_folder_without_any_session_shows_all_projects_unless_it_is_named(home, project):
    home.add(work("other", 1, "/work/lid"))
    latest = project.json("audit")["latest"]
    assert (latest["since"], latest["all_projects"]) == (None, True)
    assert latest["audit"]["totals"]["requests"] == 1
    assert "latest" not in project.json("audit", "--repo", ".")
    assert "latest" not in project.json("audit", "--all")
