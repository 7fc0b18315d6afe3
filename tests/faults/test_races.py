import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentctx.client import daemon_process
from tests.support.agent import Agent
from tests.support.home import until
from tests.support.transcripts import Claude

pytestmark = pytest.mark.slow

ROUNDS = 4


def test_of_daemons_that_start_together_exactly_one_runs(home):
    """The first round also races to make the store, and the others meet a dead daemon's socket."""
    for round in range(1, ROUNDS + 1):
        home.add(Claude(f"s{round}").turn())
        rivals = [home.spawn("daemon", "run", stderr=subprocess.PIPE) for _ in range(2 + round % 2)]
        until(lambda rivals=rivals: sum(each.poll() is None for each in rivals) <= 1, 60)
        (winner,) = (each for each in rivals if each.poll() is None)
        for loser in set(rivals) - {winner}:
            said = loser.stderr.read().decode()
            assert (loser.returncode, f"running (process {winner.pid})" in said) == (1, True), said
        until(lambda round=round: home.stored() == round)
        status = home.json("daemon", "status")
        assert (status["pid"], status["serves_caller"]) == (winner.pid, True)
        assert home.log().count("event=started") == round
        winner.kill()
        winner.wait()


def test_commands_and_agents_that_start_a_daemon_together_share_one(home):
    with ThreadPoolExecutor(4) as pool:
        commands = [pool.submit(home.cli, "daemon", "start") for _ in range(2)]
        agents = [pool.submit(lambda: Agent(home).usage()) for _ in range(2)]
    pid = daemon_process.pid(str(home.path))
    assert all(f"(process {pid})" in each.result().stdout for each in commands)
    assert all("No sessions" in each.result() for each in agents)
    assert home.log().count("event=started") == 1
