"""The rig's results are what their types say. `Home.run` checks each against its type."""

from tests.support import rig


def test_a_run_is_planned_made_and_reported(home):
    corpus = rig.corpus(home, rig.task("small"))
    asked = {"corpus": str(corpus), "runner": "command", "command": rig.agent(home)}
    asked |= {"arms": "baseline,rival", "repeats": 1}
    assert home.run("rig_plan", **asked)["trials"] == 2
    made = home.run("rig", **asked)
    assert [arm["verdict"] for arm in made["arms"].values()] == ["baseline", "inconclusive"]
    assert home.run("rig_report")["trials"] == made["trials"]


def test_a_counterfactual_names_its_report(home):
    result = home.run("counterfactual", images=False)
    assert result["routed"]["complete"] and result["report"].endswith("counterfactual.html")
