"""The names under which a project and a machine are known to the team. None is a path."""

import getpass
import os
import re
import socket
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agentctx.core.fingerprints import fingerprint
from agentctx.core.git import command
from agentctx.core.git.identity import last_part, remote_name
from agentctx.core.projects import storable
from agentctx.core.settings import Team
from agentctx.store import hidden_ids
from agentctx.store.consents import Consent
from agentctx.store.database import Store, fact
from agentctx.store.replacement import folder_of
from agentctx.store.sharing import Member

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
    """Return this machine. Its id outlasts a new host name; a copied store gets another."""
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


def thread(member: Member, native: str = "") -> int:
    """Return the server's id for the thread, or for the same agent's thread with that id."""
    return hidden_ids.team_number(member.agent, native or member.native)


def project(
    folder: str, home: str, remotes: Mapping[str, str], sent: Mapping[str, Consent]
) -> Project:
    """Return the folder's name for the team. A lost repository or remote keeps its old name."""
    if name := _remote(_git(folder, "remote", "--verbose")):
        return Project(name, True)
    if folder in sent and is_remote(sent[folder].name):
        return Project(sent[folder].name, True)
    if name := remotes.get(folder, ""):
        return Project(name, True)
    if folder in (home, os.path.realpath(home)):
        return Project("(home)", False)
    return Project(text(last_part(folder)), False)


def label(name: str) -> str:
    return name or "(no folder)"


def is_remote(name: str) -> bool:
    """Return whether the name has a host in it, so that it means one repository everywhere."""
    return "/" in name


def is_renamed(old: str, new: str) -> bool:
    """Return whether two names of one checkout keep the owner or the last part, as renames do."""
    (owner, _, name), (new_owner, _, new_name) = old.rpartition("/"), new.rpartition("/")
    return name.lower() == folder_of(new_name).lower() or (owner == new_owner != "")


def founded_at(folder: str) -> int:
    """Return the time of the repository's first commit, or 0 if it lacks that commit."""
    if _git(folder, "rev-parse", "--is-shallow-repository").strip() != "false":
        return 0
    times = _git(folder, "rev-list", "--timestamp", "--max-parents=0", "--branches", "--remotes")
    return 1000 * min((int(line.split()[0]) for line in times.splitlines()), default=0)


def branches(folder: str) -> set[str]:
    return set(_git(folder, "for-each-ref", "--format=%(refname:strip=2)", "refs/heads").split())


def model(name: str) -> str:
    """Return the model's name without the path by which llama.cpp and vLLM call it."""
    return text(last_part(name) if _FILE.search(name) else name)


def _git(folder: str, *args: str) -> str:
    """Return what git says, or nothing if the folder is not the top of a repository."""
    if folder and (os.path.exists(f"{folder}/.git") or os.path.exists(f"{folder}/HEAD")):
        with suppress(command.GitError):
            return command.run(Path(folder), *args).decode(errors="replace")
    return ""


def _remote(listing: str) -> str:
    urls = dict(re.findall(r"^(\S+)\t(.*) \(fetch\)", listing, re.M))
    return remote_name(urls.get("origin") or next(iter(urls.values()), ""))


def text(value: str) -> str:
    """Return the value without NULs and lone surrogates, which PostgreSQL refuses."""
    return value.replace("\0", "").encode(errors="replace").decode()
