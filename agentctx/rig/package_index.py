"""Downloads a source archive from the index that the user's pip would use.

`pip download` runs a source distribution's build code to learn its metadata, so pip is only
asked where the index is.
"""

import hashlib
import json
import os
import re
import shutil
import ssl
import subprocess
import sys
import time
from contextlib import suppress
from html.parser import HTMLParser
from typing import NamedTuple

import httpx2

from agentctx.core.errors import AgentctxError

DOWNLOAD_SECONDS = 120.0
PIP_SECONDS = 20.0
MAX_BYTES = 256 * 2**20

_INDEX_VARIABLES = ("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL")

# `pip config` leaves out the default, and `pip --help` wraps the URL and hides its password.
# An interpreter made by pipx or uv has no pip, but can import the wheel that ensurepip bundles.
_ASK_PIP = """
import glob, json, os, sys
try:
    import ensurepip
    sys.path += glob.glob(os.path.join(glob.escape(ensurepip.__path__[0]), "_bundled", "pip-*"))
except ImportError:
    pass
from pip._internal.commands import create_command
options, _ = create_command("install").parse_args([])
print(json.dumps(["" if options.no_index else options.index_url, options.cert]))
"""


class Index(NamedTuple):
    url: str
    certificates: str | None

    @property
    def host(self) -> str:
        """Return the only part that an error may show, as the path can hold a token."""
        return re.split("[/?#]", self.url.split("://", 1)[-1].rpartition("@")[2])[0]


def download(name: str, version: str, sha256: str, remedy: str) -> bytes:
    """Return a release's source archive. `remedy` says how to do without an index."""
    remedy += ", or set PIP_INDEX_URL to an index that has it."
    index = configured_index()
    if not index.url.lower().startswith(("http://", "https://")):
        raise AgentctxError(f"Found no HTTP package index in pip's or uv's settings. {remedy}")
    try:
        return _download(index, name, version, sha256)
    except (TimeoutError, httpx2.TimeoutException):
        reason = f"it took more than {DOWNLOAD_SECONDS:g} seconds"
    except (httpx2.NetworkError, _Unusable) as error:
        reason = str(error)
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError):  # These may quote the address.
        reason = "its address or its answer is malformed"
    raise AgentctxError(f"Cannot download {name} {version} from {index.host}: {reason}. {remedy}")


def configured_index() -> Index:
    pip = _ask_pip() or Index("", os.environ.get("PIP_CERT"))
    url = next(filter(None, map(os.environ.get, _INDEX_VARIABLES)), pip.url)
    # uv lets an index be named, as in `name=URL`.
    return Index(re.sub(r"^[\w.-]+=", "", url.strip()), pip.certificates)


def _ask_pip() -> Index | None:
    beside = [
        shutil.which(name, path=folder)
        for folder in os.get_exec_path()
        if os.path.isabs(folder)
        for name in ("python3", "python")
    ]
    for python in dict.fromkeys(filter(None, [sys.executable, *beside])):
        with suppress(OSError, subprocess.SubprocessError, ValueError, TypeError):
            answer = subprocess.run(
                [python, "-c", _ASK_PIP],
                cwd="/",  # `-c` imports from the working folder, which may be anybody's project.
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=PIP_SECONDS,
                check=True,
            )
            return Index(*json.loads(answer.stdout))
    return None


class _Unusable(Exception):
    """The index answered, but not with the release."""


def _download(index: Index, name: str, version: str, sha256: str) -> bytes:
    deadline, links = time.monotonic() + DOWNLOAD_SECONDS, _Links()
    with httpx2.Client(verify=_trust(index), follow_redirects=True) as client:
        listing = httpx2.URL(f"{index.url.rstrip('/')}/{_normalised(name)}/")
        page, address = _get(client, listing, deadline)
        links.feed(page.decode(errors="replace"))
        for url in map(address.join, links.found):
            if _normalised(url.path.rpartition("/")[2]) == _normalised(f"{name}-{version}.tar.gz"):
                # The login is for the index alone. httpx2 keeps it from a redirect's host too.
                login = listing.userinfo if url.origin == listing.origin else b""
                data, _ = _get(client, url.copy_with(userinfo=login), deadline)
                if (found := hashlib.sha256(data).hexdigest()) != sha256:
                    raise _Unusable(f"its archive has sha256 {found}, not {sha256}")
                return data
    raise _Unusable("it lists no source archive of that release")


def _trust(index: Index) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if index.certificates:
        path = index.certificates
        try:
            context.load_verify_locations(*((None, path) if os.path.isdir(path) else (path,)))
        except OSError:
            raise _Unusable(f"pip's certificates at {path} cannot be read") from None
    return context


def _get(client: httpx2.Client, url: httpx2.URL, deadline: float) -> tuple[bytes, httpx2.URL]:
    """Return the body as it was sent, and the address at which any redirects ended."""
    body, seconds = bytearray(), max(deadline - time.monotonic(), 0.001)
    headers = {"Accept": "text/html, */*;q=0.1", "Accept-Encoding": "identity"}
    with client.stream("GET", url, headers=headers, timeout=seconds) as response:
        if not response.is_success:
            raise _Unusable(f"it answered with status {response.status_code}")
        # A socket's timeout starts again with every byte, so a trickle would never reach it.
        for chunk in response.iter_raw():
            body += chunk
            if time.monotonic() > deadline:
                raise TimeoutError
            if len(body) > MAX_BYTES:
                raise _Unusable(f"it sent more than {MAX_BYTES:,} bytes")
        return bytes(body), response.url


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a" and (link := dict(attrs).get("href")):
            self.found.append(link)
