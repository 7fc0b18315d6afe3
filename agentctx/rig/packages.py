"""Fetches a pinned release's source once, and unpacks it. None of its code runs here."""

import hashlib
import io
import re
import tarfile
import tempfile
import zlib
from pathlib import Path, PurePosixPath

from agentctx.core import locks
from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically
from agentctx.core.folders import make_private
from agentctx.rig import package_index


def fetch(name: str, version: str, sha256: str, cache: Path, offline: bool) -> Path:
    """Return the folder of a release's source. Every caller shares it, so work in a copy."""
    sha256 = sha256.lower()
    release = f"{name} {version} {sha256}"
    if not re.fullmatch(r"\w[\w.-]* \w[\w.!+-]* [0-9a-f]{64}", release, re.ASCII):
        raise AgentctxError(
            f"{release!r} does not pin a package. Give its name, its version and the 64 "
            "hexadecimal digits of its source archive's sha256."
        )
    archive = cache / f"{name}-{version}.tar.gz"
    folder = cache / f"{name}-{version}-{sha256[:16]}"
    if folder.is_dir():
        return folder
    make_private(cache)
    try:
        with locks.holding(cache / f".{name}-{version}.lock"):
            if not folder.is_dir():
                _unpack(_obtain(name, version, sha256, archive, offline), archive, folder)
    except OSError as error:
        raise AgentctxError(
            f"Cannot keep {name} {version} in {cache}: {error.strerror}. Make sure that you can "
            "read and write there, and that the disk has room."
        ) from error
    return folder


def _obtain(name: str, version: str, sha256: str, archive: Path, offline: bool) -> bytes:
    remedy = f"Put the source archive of {name} {version} at {archive}"
    if archive.exists():
        data = archive.read_bytes()
        if (found := hashlib.sha256(data).hexdigest()) != sha256:
            raise AgentctxError(
                f"{archive} has sha256 {found}, not {sha256}. Delete it, or replace it with the "
                f"source archive of {name} {version}."
            )
        return data
    if offline:
        raise AgentctxError(f"{name} {version} is not cached, and agentctx is offline. {remedy}.")
    data = package_index.download(name, version, sha256, remedy)
    write_atomically(archive, data)
    return data


def _unpack(data: bytes, archive: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".agentctx-") as scratch:
        try:
            with tarfile.open(fileobj=io.BytesIO(data), mode="r:gz") as tar:
                _extract(tar, Path(scratch))
            tops = list(Path(scratch).iterdir())
            if len(tops) != 1 or not tops[0].is_dir():
                raise tarfile.TarError("it does not hold exactly one folder")
        except (tarfile.TarError, EOFError, zlib.error) as error:
            raise AgentctxError(
                f"Cannot unpack {archive}: {error}. Pin a release with an ordinary source archive."
            ) from error
        tops[0].rename(folder)


def _extract(tar: tarfile.TarFile, root: Path) -> None:
    """Extract plain files and folders only. tarfile has no such filter before Python 3.11.4."""
    size = 0
    for member in tar:
        path = PurePosixPath(member.name)
        if path.is_absolute() or ".." in path.parts:
            raise tarfile.TarError(f"{member.name!r} is outside its folder")
        if (size := size + member.size) > package_index.MAX_BYTES:
            raise tarfile.TarError(f"it holds more than {package_index.MAX_BYTES:,} bytes")
        target = root / path
        if member.isdir():
            target.mkdir(parents=True, exist_ok=True)
        elif member.isfile() and (content := tar.extractfile(member)):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content.read())
            target.chmod(0o755 if member.mode & 0o100 else 0o644)
        else:
            raise tarfile.TarError(f"{member.name!r} is neither a file nor a folder")
