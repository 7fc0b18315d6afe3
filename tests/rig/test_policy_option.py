"""`rig --policy` tries a reading policy without an arm being declared for it."""

import pytest

from agentctx.core.errors import UsageError
from tests.support import rig

# Only the policy under test lets this agent succeed.
AGENT = 'fixes = rival and "head" in open(os.environ["AGENTCTX_POLICY"]).readline()'


@pytest.mark.slow
def test_the_readers_arm_gets_the_policy_and_the_baseline_none(home):
    home.write("my policy.yaml", "rules: [{strategy: head}]\n")
    given = "--policy", "my policy.yaml", "--tasks", "small"
    arms = rig.rig(home, AGENT, *given, repeats=1, arms="baseline,readers")["arms"]
    assert (arms["baseline"]["success_rate"], arms["readers"]["success_rate"]) == (0, 1)


def test_a_policy_that_no_arm_would_use_is_refused(home):
    with pytest.raises(UsageError, match="Add readers to --arms"):
        home.run("rig", corpus=str(rig.corpus(home)), arms="rival", policy="full")
