from contextlib import closing

import pytest

from agentctx.core.errors import AgentctxError
from agentctx.daemon.errands import Errand
from tests.support.home import until
from tests.support.transcripts import Claude


def test_a_worker_reports_its_failure_and_then_its_result_once(home):
    home.add(Claude().turn())
    home.configure("[roots")
    with closing(Errand("usage")) as errand:
        errand.start()
        with pytest.raises(AgentctxError, match="is not valid"):
            until(errand.collect)
        home.configure("")
        errand.start()
        assert until(errand.collect)["totals"]["requests"] == 1
        assert (errand.is_out, errand.collect()) == (False, None)


def test_a_worker_that_takes_too_long_is_ended():
    with closing(Errand("usage", patience=0)) as errand:
        errand.start()
        with pytest.raises(AgentctxError, match="was ended after 0 s"):
            errand.collect()
        assert not errand.is_out
