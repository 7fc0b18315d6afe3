"""The names under which a project and a machine are known to the team. None is a path."""

import getpass
import os
import re
import socket
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agentctx.core.events import fingerprint
from agentctx.core.git import command
from agentctx.core.git.identity import last_part, remote_name
from agentctx.core.projects import storable
from agentctx.core.settings import Team
from agentctx.store import remotes
from agentctx.store.database import Store, fact

OWN_IDENTITY = "team identity"  # A fact that a store gets when it is found to be a clone.
_FILE = re.compile(r"(?:^|[/:])(?:~|\.\.?)?/|\\")


class Machine(NamedTuple):
    id: int
    user: str
    host: str


class Project(NamedTuple):
    name: str
    remote: bool  # A name from a remote is preferred to another machine's from a folder.


def machine(db: Store, store: Path, settings: Team) -> Machine:
    """Its id outlasts a new host name. A store that is copied elsewhere gets another."""
    hardware, login = "", str(os.getuid())
    with suppress(OSError, ValueError):
        hardware = Path("/etc/machine-id").read_text().strip()
    with suppress(KeyError, OSError):
        login = getpass.getuser()
    identity = fact(db, OWN_IDENTITY) or fact(db, "identity")
    return Machine(
        fingerprint(f"{identity} {hardware} {storable(str(store))}"),
        text(settings.user or login),
        text(settings.host or socket.gethostname().partition(".")[0]),
    )


def project(db: Store, folder: str, home: str) -> Project:
    """A repository that has been deleted keeps the name that it had."""
    if os.path.exists(f"{folder}/.git") or os.path.exists(f"{folder}/HEAD"):
        with suppress(command.GitError):
            remotes.keep(db, folder, _remote(command.run(Path(folder), "remote", "--verbose")))
    if name := remotes.kept(db, folder):
        return Project(name, True)
    if folder in (home, os.path.realpath(home)):
        return Project("(home)", False)
    return Project(text(last_part(folder)), False)


def model(name: str) -> str:
    """llama.cpp and vLLM name a model by the path that they loaded it from."""
    return text(last_part(name) if _FILE.search(name) else name)


def _remote(listing: bytes) -> str:
    urls = dict(re.findall(r"^(\S+)\t(.*) \(fetch\)", listing.decode(errors="replace"), re.M))
    return remote_name(urls.get("origin") or next(iter(urls.values()), ""))


def text(value: str) -> str:
    """PostgreSQL refuses NULs and lone surrogates."""
    return value.replace("\0", "").encode(errors="replace").decode()
