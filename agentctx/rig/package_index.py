"""Downloads a source archive from the index that the user's pip would use.

`pip download` runs a source distribution's build code to learn its metadata, so pip is only
asked where the index is.
"""

import base64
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
from http.client import HTTPException
from typing import NamedTuple
from urllib import request
from urllib.error import HTTPError, URLError
from urllib.parse import unquote, urljoin, urlsplit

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
        """All that an error may show: some indexes keep their token in the path."""
        return re.split("[/?#]", self.url.split("://", 1)[-1].rpartition("@")[2])[0]


def download(name: str, version: str, sha256: str, remedy: str) -> bytes:
    """`remedy` says how to do without an index."""
    remedy += ", or set PIP_INDEX_URL to an index that has it."
    index = configured_index()
    if not index.url.lower().startswith(("http://", "https://")):
        raise AgentctxError(f"Found no HTTP package index in pip's or uv's settings. {remedy}")
    try:
        return _download(index, name, version, sha256)
    except (OSError, HTTPException, ValueError, _Unusable) as error:
        # The cause may quote the URL, so it stays out of tracebacks too.
        raise AgentctxError(
            f"Cannot download {name} {version} from {index.host}: {_reason(error)}. {remedy}"
        ) from None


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


def _reason(error: BaseException | str) -> str:
    match error:
        case HTTPError():
            error.close()
            return f"it answered with status {error.code}"
        case URLError():
            return _reason(error.reason)
        case TimeoutError():
            return f"it took more than {DOWNLOAD_SECONDS:g} seconds"
        case OSError(strerror=str(text)):
            return text
        case _Unusable():
            return str(error)
    return "its address or its answer is malformed"


def _download(index: Index, name: str, version: str, sha256: str) -> bytes:
    deadline = time.monotonic() + DOWNLOAD_SECONDS
    opener = request.build_opener(_Login(index.url), request.HTTPSHandler(context=_trust(index)))
    page, address = _get(opener, f"{index.url.rstrip('/')}/{_normalised(name)}/", deadline)
    links = _Links()
    links.feed(page.decode(errors="replace"))
    wanted = _normalised(f"{name}-{version}.tar.gz")
    for link in links.found:
        parts = urlsplit(url := urljoin(address, link))
        file = unquote(parts.path.rpartition("/")[2])
        if parts.scheme in ("http", "https") and _normalised(file) == wanted:
            data, _ = _get(opener, url, deadline)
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


def _get(opener: request.OpenerDirector, url: str, deadline: float) -> tuple[bytes, str]:
    """The body, and the address at which any redirects ended."""
    asked = request.Request(_without_login(url), headers={"Accept": "text/html, */*;q=0.1"})
    body = bytearray()
    with opener.open(asked, timeout=max(deadline - time.monotonic(), 0.001)) as response:
        # A socket's timeout starts again with every byte, so a trickle would never reach it.
        while chunk := response.read1(2**16):
            body += chunk
            if time.monotonic() > deadline:
                raise TimeoutError
            if len(body) > MAX_BYTES:
                raise _Unusable(f"it sent more than {MAX_BYTES:,} bytes")
        return bytes(body), response.url


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _without_login(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


class _Login(request.BaseHandler):
    """Gives the index its credentials, and keeps them from the hosts it links or redirects to."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self._origin = urlsplit(_without_login(url))[:2]
        self._login = unquote(f"{parts.username or ''}:{parts.password or ''}")

    def http_request(self, asked: request.Request) -> request.Request:
        if self._login != ":" and urlsplit(asked.full_url)[:2] == self._origin:
            encoded = base64.b64encode(self._login.encode()).decode()
            asked.add_unredirected_header("Authorization", f"Basic {encoded}")
        return asked

    https_request = http_request


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a" and (link := dict(attrs).get("href")):
            self.found.append(link)
