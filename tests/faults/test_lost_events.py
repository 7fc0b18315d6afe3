import signal
import subprocess
import time

import pytest

from tests.doctor.support import unshare
from tests.support.home import PROGRAM, until
from tests.support.transcripts import Claude, Codex

pytestmark = pytest.mark.slow

FLOOD = 20_000  # The kernel queues 16,384 events by default, and each file makes two.


def test_a_suspended_daemon_misses_none_of_20000_new_files(home):
    home.add(Claude().turn())
    daemon = home.start_daemon()
    until(lambda: home.stored() == 1)
    daemon.send_signal(signal.SIGSTOP)
    for number in range(FLOOD):
        session = Claude(f"late{number}").reply(input=number + 1)
        home.write(
            f".claude/projects/{'slug' if number % 4 else number % 50}/{number}.jsonl", session.data
        )
    started = time.monotonic()
    daemon.send_signal(signal.SIGCONT)
    until(lambda: home.stored() == FLOOD + 1, 120)
    print(f"\ncaught up in {time.monotonic() - started:.1f} s")
    assert home.json("usage")["totals"]["input"] == FLOOD * (FLOOD + 1) // 2
    assert "level=error" not in home.log()


@pytest.mark.parametrize(
    ("limit", "most", "named"),
    [("watches", 1, True), ("instances", 0, True), ("watches", 12, False)],
    ids=["no watches", "no instances", "they run out later"],
)
def test_transcripts_are_followed_when_inotify_runs_out(home, limit, most, named):
    """The limit is lowered for a namespace of the test's own, not for the machine."""
    lower = f'echo {most} >/proc/sys/user/max_inotify_{limit} && exec "$@"'
    limited = [*unshare("-Ur"), "sh", "-c", lower, "-"]
    if subprocess.run([*limited, "true"]).returncode:
        pytest.skip("cannot lower the limit here")
    home.add(Claude().turn(), Codex().count(5))
    home.start_daemon(program=[*limited, PROGRAM])
    until(lambda: home.stored() == 2)
    assert (f"max_user_{limit}" in home.log()) == named
    sessions = [Claude(f"late{number}") for number in range(50)]
    for turns in (1, 2):
        started = time.monotonic()
        for session in sessions:
            home.write(f".claude/projects/{session.id}/s.jsonl", session.turn().data)
        until(lambda turns=turns: home.stored() == 2 + 50 * turns, 60)
        print(f"\nstored in {time.monotonic() - started:.1f} s")
    assert "level=error" not in home.log()
