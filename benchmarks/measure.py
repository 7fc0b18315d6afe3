"""Running things in a scratch home, and timing them."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

AGENTCTX = str(Path(sys.executable).with_name("agentctx"))
MB = 1_000_000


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


def run(home, *command):
    """The seconds that it took, and what it printed."""
    started = time.perf_counter()
    done = subprocess.run(command, env=environment(home), cwd=home, capture_output=True, check=True)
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
            sys.exit("gave up waiting")
        time.sleep(0.005)
    return time.perf_counter() - started


def forget_store(home):
    shutil.rmtree(Path(home, ".local/share/agentctx"), ignore_errors=True)


def peak_memory(home, *command):
    """The largest sum of resident memory over the process and its children, in MB."""
    peak = 0
    with psutil.Popen(command, env=environment(home), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.02)
    return peak / MB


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


class Scorecard:
    def __init__(self):
        self.missed = False

    def add(self, name, value, unit, most=None, detail=""):
        missed = most is not None and value > most
        self.missed |= missed
        target = "" if most is None else f"{'MISSED' if missed else 'met'}: at most {most:g}{unit}"
        print(f"{name:<36}{figure(value):>8}{unit:<4} {target:<24}{detail}", flush=True)

    def ratio(self, name, times, most=None):
        self.add(name, times[0] / times[1], "x", most, f"{times[0]:.3f} s against {times[1]:.3f} s")
