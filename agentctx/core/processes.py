"""Runs a program so that nothing that it started is left when it is over, or when we are killed."""

import os
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

import psutil

from agentctx.core.errors import AgentctxError
from agentctx.core.masking import masked

KEPT = 16 << 20  # Bytes of the end of each output.
MARK = "AGENTCTX_RUN_MARK"
WATCH_SECONDS = 0.25
# A shell costs next to nothing while it waits. Its command line does not name us, so whoever ends
# agentctx by its name spares the guard.
_GUARD = 'read pid; read never; exec "$PYTHON" -P -m "$MODULE" "$GUARDED" "$pid"'


class Ended(NamedTuple):
    code: int | None  # None if its time ran out.
    output: str
    errors: str

    @property
    def last_words(self) -> str:
        return " ".join(masked((self.errors.strip() or self.output)[-3000:]).split())[-300:]


class NotFound(AgentctxError):
    """The program could not be started."""


def inherited() -> dict[str, str]:
    """Return our environment, without what points git at the repository whose hook we are."""
    local = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
    return {name: value for name, value in os.environ.items() if name not in local}


def run(
    argv: list[str],
    cwd: Path,
    env: dict[str, str],
    seconds: float,
    stdin: str | bytes = b"",
    watch: Callable[[IO[bytes]], None] | None = None,
) -> Ended:
    """Run a program to its end. `watch` is shown its output meanwhile, and raises to stop it.

    Output goes to files: a pipe would stay open for as long as any child that has it.
    """
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        with started(argv, cwd, env, out, err, stdin) as process:
            deadline, code = time.monotonic() + seconds, None
            while code is None and (left := deadline - time.monotonic()) > 0:
                try:
                    code = process.wait(min(left, WATCH_SECONDS) if watch else left)
                except subprocess.TimeoutExpired:
                    if watch:
                        watch(out)
        return Ended(code, end_of(out), end_of(err))


@contextmanager
def started(
    argv: list[str],
    cwd: Path,
    env: dict[str, str],
    out: IO[bytes],
    err: IO[bytes],
    stdin: str | bytes = b"",
) -> Iterator["subprocess.Popen[bytes]"]:
    mark = uuid.uuid4().hex
    with tempfile.TemporaryFile() as given, _guarded(mark) as guard:
        given.write(stdin.encode(errors="replace") if isinstance(stdin, str) else stdin)
        given.seek(0)
        try:
            process = subprocess.Popen(
                argv,
                cwd=cwd,
                env=env | {MARK: mark, "PWD": str(cwd)},
                stdin=given,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            why = getattr(error, "strerror", error)
            raise NotFound(
                f"{argv[0]} cannot be run ({why}). Install it, or correct its name."
            ) from None
        try:
            guard.write(b"%d\n" % process.pid)
            yield process
        finally:
            _end_all(process.pid, mark, process.poll() is None)
            process.wait()


@contextmanager
def _guarded(mark: str) -> Iterator[IO[bytes]]:
    """Yield a pipe to a guard, which is told a process id, and ends it if the pipe closes early."""
    env = inherited() | {"PYTHON": sys.executable, "MODULE": __name__, "GUARDED": mark, MARK: ""}
    with subprocess.Popen(
        ["/bin/sh", "-c", _GUARD],
        bufsize=0,
        cwd="/",
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as guard:
        assert guard.stdin
        try:
            yield guard.stdin
        finally:
            guard.kill()


def end_of(file: IO[bytes], most: int = KEPT) -> str:
    """Return the end of a program's output, without moving the position at which it writes."""
    size = os.fstat(file.fileno()).st_size
    return os.pread(file.fileno(), min(size, most), max(0, size - most)).decode(errors="replace")


def _end_all(pid: int, mark: str, is_running: bool) -> None:
    """Kill a program and all that it started.

    Agents give each command a session of its own, and orphans keep only their environment.
    """
    family: list[psutil.Process] = []
    if pid:
        with suppress(psutil.Error):
            family = psutil.Process(pid).children(recursive=True) if is_running else []
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    for _ in range(10):  # Some may have started others meanwhile.
        if not (family := family + _marked(mark)):
            return
        for each in family:
            with suppress(psutil.Error):
                each.kill()
        family = []


def _marked(mark: str) -> list[psutil.Process]:
    found = []
    for each in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if each.pid != os.getpid() and each.environ().get(MARK) == mark:
                found.append(each)
    return found


if __name__ == "__main__":  # The guard, once its owner is gone.
    _end_all(int(sys.argv[2] or 0), sys.argv[1], is_running=True)
