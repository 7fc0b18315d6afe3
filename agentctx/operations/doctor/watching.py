"""Checks that the system has enough watches for the transcripts' folders."""

import errno
import os

from watchdog.events import FileSystemEventHandler
from watchdog.observers import Observer

from agentctx.core.formats import plural, some
from agentctx.operations.doctor.environment import Environment
from agentctx.operations.doctor.finding import Blocked, Finding, Findings

_LIMITS = {errno.ENOSPC: ("max_user_watches", 524_288), errno.EMFILE: ("max_user_instances", 1024)}


def watches(environment: Environment) -> Findings:
    """Ask the daemon which watches were refused. Without a daemon, really set them."""
    daemon_view = environment.daemon_view
    env = daemon_view["caller"][2] if daemon_view else environment.caller.env
    if env.get("AGENTCTX_WATCH") == "0":
        raise Blocked("AGENTCTX_WATCH=0 turns them off.")
    roots = daemon_view["roots"] if daemon_view else [root.path for root in environment.roots]
    if not (present := list(filter(os.path.exists, roots))):
        raise Blocked("There is no folder to watch yet.")
    refused: dict[str, int] = daemon_view["unwatched"] if daemon_view else _refused(present)
    for number in sorted(set(refused.values())):
        paths = some(path for path in refused if refused[path] == number)
        why, remedy = os.strerror(number), "Check the folder's permissions."
        if number in _LIMITS:
            name, enough = _LIMITS[number]
            why = f"fs.inotify.{name} is used up"
            remedy = (
                f"Run `sudo sysctl fs.inotify.{name}={max(enough, 2 * _limit(name))}`, and put "
                "the same in a file in /etc/sysctl.d to keep it."
            )
        remedy += " Then run `agentctx daemon restart`." if daemon_view else ""
        found = f"Cannot watch {paths}: {why}. Polling finds new sessions, up to 5 minutes late."
        yield Finding("warn", found, remedy)
    if not refused:
        yield Finding("ok", f"{plural(len(present), 'root')} can be watched.")


def _refused(roots: list[str]) -> dict[str, int]:
    refused, observer = {}, Observer()
    observer.start()
    try:
        for path in roots:
            tree = os.path.isdir(path)
            try:
                folder = path if tree else os.path.dirname(path)
                observer.schedule(FileSystemEventHandler(), folder, recursive=tree)
            except OSError as error:
                refused[path] = error.errno or 0
    finally:
        observer.stop()
        observer.join()
    return refused


def _limit(name: str) -> int:
    try:
        with open(f"/proc/sys/fs/inotify/{name}") as file:
            return int(file.read())
    except (OSError, ValueError):
        return 0
