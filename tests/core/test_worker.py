import os
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import psutil
import pytest

from agentctx.core import clock, worker
from agentctx.core.errors import UsageError
from tests.support.home import until


def test_a_worker_gives_its_result_once_and_can_be_started_again():
    with closing(worker.Worker("a test", os.getpid)) as job:
        for _ in range(2):
            job.start()
            assert until(job.poll) != os.getpid()
            assert (job.is_running, job.poll()) == (False, None)


def test_what_the_work_prints_does_not_disturb_its_result():
    assert worker.call("a test", partial(os.write, 1, b"noise"), 60) == 5


@pytest.mark.parametrize(
    ("work", "error", "message"),
    [
        (partial(clock.period, "soon", None, None), UsageError, "not a date"),
        (partial(int, "x"), worker.Failed, "a test failed: invalid literal"),
        (partial(os._exit, 3), worker.Failed, "ended with status 3"),
    ],
)
def test_a_failure_is_raised_in_the_parent(work, error, message):
    with pytest.raises(error, match=message):
        worker.call("a test", work, 60)


def test_a_worker_that_takes_too_long_is_ended():
    with closing(worker.Worker("a test", partial(time.sleep, 60), seconds=0)) as job:
        job.start()
        with pytest.raises(worker.Failed, match="was ended after 0 s"):
            job.poll()
        assert not job.is_running


def test_a_worker_and_its_programs_end_with_a_parent_that_is_killed():
    source = (
        "import functools, subprocess; from agentctx.core import worker;"
        "worker.call('a test', functools.partial(subprocess.call, ['/bin/sleep', '60']), 60)"
    )
    with subprocess.Popen([sys.executable, "-c", source]) as parent:
        family = partial(psutil.Process(parent.pid).children, recursive=True)
        try:
            both = until(lambda: len(found := family()) == 2 and found)
        finally:
            parent.kill()
    until(lambda: not any(map(is_alive, both)))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
