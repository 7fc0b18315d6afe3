"""Running things in a scratch home, and timing them."""

import json
import os
import shutil
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import psutil

AGENTCTX = str(Path(sys.executable).with_name("agentctx"))
REPORT_HELPER = "agentctx.daemon.report_helper"
MB = 1_000_000
SCORES = "BENCHMARK_SCORES"  # Names a file that gets each figure as a line of JSON.
_SCORES_FILE = os.environ.get(SCORES)  # Before a benchmark clears its environment.


def scratch_home(parser):
    """Parses the command line, whose one positional argument is the home folder."""
    parser.add_argument("home", type=lambda text: Path(text).resolve())
    args = parser.parse_args()
    if args.home == Path.home().resolve():
        parser.error("give a scratch folder, not your own home")
    return args


def environment(home):
    """PYTHONPATH stays, so that a copy of the source can be measured while this one is edited."""
    copy = {name: os.environ[name] for name in ["PYTHONPATH"] if name in os.environ}
    return {"HOME": str(home), "PATH": os.defpath, "AGENTCTX_OFFLINE": "1", **copy}


def run(home, *command, **variables):
    """The seconds that it took, and what it printed."""
    started = time.perf_counter()
    env = environment(home) | variables
    done = subprocess.run(command, env=env, cwd=home, capture_output=True, check=True)
    return time.perf_counter() - started, done.stdout


def agentctx(home, *args):
    return json.loads(run(home, AGENTCTX, *args, "--json")[1])


def beside(rounds, ours, theirs):
    """Medians of two timings taken in turns, so that both meet the same load on the machine."""
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    return tuple(statistics.median(side) for side in zip(*pairs, strict=True))


def median(timing, rounds=3):
    return statistics.median(timing() for _ in range(rounds))


def until(condition, seconds=300):
    started = time.perf_counter()
    while not condition():
        if time.perf_counter() - started > seconds:
            raise TimeoutError("gave up waiting")
        time.sleep(0.005)
    return time.perf_counter() - started


def behind(home):
    """The process that a first `usage` leaves to read what it only skimmed, if it still runs."""
    for process in psutil.process_iter(["cmdline"]):
        with suppress(psutil.Error):
            is_ours = "agentctx.operations.skims" in (process.info["cmdline"] or ())
            if is_ours and process.environ().get("HOME") == str(home):
                return process
    return None


def end_what_is_behind(home):
    """It must not slow the program that is timed next."""
    while process := behind(home):
        with suppress(psutil.Error):
            process.kill()


def forget_store(home):
    end_what_is_behind(home)
    for folder in (store_of(home).parent, Path(home, ".cache/agentctx")):
        shutil.rmtree(folder, ignore_errors=True)


def store_of(home):
    return Path(home, ".local/share/agentctx/store.db")


def transcript_bytes(home):
    return sum(path.stat().st_size for path in home.rglob("*.jsonl"))


def request_line(session=None):
    """A line of Claude Code's, with a request of just now."""
    now = datetime.now(UTC).isoformat()
    message = {"id": f"msg_{now}", "model": "claude-sonnet-4-6", "usage": {"input_tokens": 9}}
    named = {"sessionId": session} if session else {}
    return json.dumps({"type": "assistant", "timestamp": now, "message": message} | named)


def appends(home, path, count):
    """Seconds from each write to a file that is held open until the store has the request."""
    with closing(sqlite3.connect(store_of(home))) as db, path.open("a") as file:

        def stored():
            query = "SELECT total(requests) FROM rollup WHERE bucket > ?"
            return db.execute(query, [since]).fetchone()[0]

        since = 1000 * (time.time() - 3600)
        for _ in range(count):
            before = stored()
            print(request_line(), file=file, flush=True)
            yield until(lambda before=before: stored() > before)


def time_and_memory(home, *command):
    """The seconds that it took, and the most MB that it and its children held at once."""
    peak, started = 0, time.perf_counter()
    with psutil.Popen(command, env=environment(home), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - started, peak / MB


def report_helpers(daemon):
    with suppress(psutil.Error):
        return [each for each in daemon.children() if REPORT_HELPER in each.cmdline()]
    return []


def until_quiet(daemon):
    """Waits for two seconds in which the daemon has no worker and does next to nothing."""

    def has_workers():
        return len(daemon.children()) > len(report_helpers(daemon))

    def is_quiet():
        before, had_workers = sum(daemon.cpu_times()[:4]), has_workers()
        time.sleep(2)
        return sum(daemon.cpu_times()[:4]) - before < 0.1 and not (had_workers or has_workers())

    until(is_quiet, 3600)


@contextmanager
def daemon(home):
    command = [AGENTCTX, "daemon", "run"]
    with psutil.Popen(command, env=environment(home), stderr=subprocess.DEVNULL) as process:
        try:
            until(Path(home, ".local/state/agentctx/run/daemon.sock").exists)
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()


def figure(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _report(row):
    if _SCORES_FILE:
        with open(_SCORES_FILE, "a") as file:
            print(json.dumps(row), file=file)


def _crashed(*error):
    _report("crashed")
    sys.__excepthook__(*error)


class Scorecard:
    def __init__(self):
        self.missed = False
        sys.excepthook = _crashed

    def add(self, name, value, unit, most=None, detail=""):
        missed = most is not None and value > most
        self.missed |= missed
        measured, limit = f"{figure(value)}{unit}", "" if most is None else f"{most:g}{unit}"
        target = limit and f"{'MISSED' if missed else 'met'}: at most {limit}"
        print(f"{name:<48}{measured:>12}  {target:<24}{detail}", flush=True)
        _report(
            {"name": name, "measured": measured, "most": limit, "missed": missed, "detail": detail}
        )

    def ratio(self, name, times, most=None):
        self.add(name, times[0] / times[1], "x", most, f"{times[0]:.3f} s against {times[1]:.3f} s")
