from contextlib import closing

import pytest

from agentctx.core.errors import AgentctxError
from agentctx.daemon.worker_job import WorkerJob
from tests.support.home import until
from tests.support.transcripts import Claude


def test_a_worker_reports_its_failure_and_then_its_result_once(home):
    home.add(Claude().turn())
    home.configure("[roots")
    with closing(WorkerJob("usage")) as worker:
        worker.start()
        with pytest.raises(AgentctxError, match="is not valid"):
            until(worker.poll)
        home.configure("")
        worker.start()
        assert until(worker.poll)["totals"]["requests"] == 1
        assert (worker.is_running, worker.poll()) == (False, None)


def test_a_worker_that_takes_too_long_is_ended():
    with closing(WorkerJob("usage", timeout=0)) as worker:
        worker.start()
        with pytest.raises(AgentctxError, match="was ended after 0 s"):
            worker.poll()
        assert not worker.is_running
