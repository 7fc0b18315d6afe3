"""Keeps reads and writes inside a folder whose contents, links included, anyone may have chosen."""

import os
import re
import stat
from pathlib import Path
from typing import BinaryIO

from agentctx.core.errors import AgentctxError

SNIFFED = 16_000  # Bytes. A key may come after a chain of certificates.

_SECRET_NAME = re.compile(
    r"\.env[._-].*|\.(?:envrc|dev\.vars|netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:_\w+)?|credentials(?:\.json)?|secrets?\.(?:json|ya?ml|toml)"
)
_SECRET_ENDINGS = tuple(".env .pem .key .p8 .p12 .pfx .ppk .jks .keystore .kdbx .tfstate".split())
_SECRET_FOLDERS = {".ssh", ".gnupg", ".aws"}
_KEY = re.compile(
    rb'(?:^\W{0,3}|"private_key": ?")-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n)+\w',
    re.M,
)
_COPY = re.compile(r"(?:~|\.(?:bak|backup|old|orig|save|swp|\d+))+$")
_TEMPLATES = (".example", ".sample", ".template", ".dist")


class Refused(AgentctxError):
    """The path is not one that we may use."""


def confined(root: Path, name: str | Path) -> Path:
    """Return the real path, or raise unless it is within the real `root` and outside `.git`."""
    try:
        path = Path(os.path.realpath(root / name))
    except ValueError:
        raise Refused(f"{name!r} is not a possible path. Check its spelling.") from None
    if path.parts[: len(root.parts)] != root.parts:
        how = "leads" if Path(os.path.normpath(root / name)).is_relative_to(root) else "is"
        raise Refused(f"{name} {how} outside {root}. Only files within it are used.")
    # macOS does not tell .GIT from .git.
    if any(part.lower() == ".git" for part in path.parts[len(root.parts) :]):
        raise Refused(f"{name} is inside .git, which only git should use. Ask git instead.")
    return path


def is_direct(root: Path, name: str) -> bool:
    """Return whether `root / name` is confined as it is spelled, with no link and no `..` in it.

    Nearly every name is, and asking is several times as quick as resolving the name.
    """
    path = str(root)
    for part in name.split("/"):
        path += f"/{part}"
        try:
            if part.lower() in ("", ".", "..", ".git") or stat.S_ISLNK(os.lstat(path).st_mode):
                return False
        except OSError:  # What does not exist is no link.
            continue
        except ValueError:
            return False
    return True


def is_secret(path: str) -> bool:
    """Return whether the name is that of a key or credentials file."""
    *folders, name = path.lower().split("/")
    name = _COPY.sub("", name)
    named = name.endswith(_SECRET_ENDINGS) or _SECRET_NAME.fullmatch(name)
    return bool(named and not name.endswith(_TEMPLATES)) or not _SECRET_FOLDERS.isdisjoint(folders)


def holds_key(data: bytes) -> bool:
    """Return whether a file is a private key or a cloud's credentials, whatever its name."""
    return bool(_KEY.search(data, 0, SNIFFED))


def open_regular(path: Path) -> BinaryIO:
    """Open a regular file, or raise: a pipe would wait for a writer, and a device never end."""
    if stat.S_ISREG(mode := os.stat(path).st_mode):
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        if stat.S_ISREG(mode := os.fstat(descriptor).st_mode):
            return open(descriptor, "rb")
        os.close(descriptor)
    kind = "a folder" if stat.S_ISDIR(mode) else "a pipe, socket or device"
    raise Refused(f"{path} is {kind}, where a regular file is needed.")
