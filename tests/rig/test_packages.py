import base64
import hashlib
import io
import os
import sys
import tarfile
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from agentctx.core.errors import AgentctxError
from agentctx.rig import package_index, packages

PAGE = "/simple/my-pkg/"
FILE = "/files/my_pkg-1.0.tar.gz"


def packed(files, kind=tarfile.REGTYPE):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.type, member.size = kind, len(content)
            member.mode = 0o4777 if name.endswith(".sh") else 0o400
            tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


SOURCE = packed({"my_pkg-1.0/pkg/a.py": b"A = 1\n", "my_pkg-1.0/run.sh": b""})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path, self.headers["Authorization"]))
        answer = self.server.answers.get(self.path)
        if callable(answer):
            with suppress(OSError):
                answer(self)
        elif answer is None:
            self.send_error(404)
        else:
            self.reply(200)
            self.wfile.write(answer)

    def reply(self, status, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serving(answers):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.seen, server.over = answers, [], threading.Event()
        server.host = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.over.set()
            server.shutdown()


@pytest.fixture
def index(monkeypatch):
    files = ["my_pkg-1.0-py3-none-any.whl", "my_pkg-1.0.1.tar.gz", "my_pkg-1.0.tar.gz"]
    page = "".join(f'<a href="../../files/{file}#sha256=0">{file}</a>' for file in files)
    with serving({PAGE: page.encode(), FILE: SOURCE}) as server:
        monkeypatch.setenv("PIP_INDEX_URL", f"http://{server.host}/simple")
        yield server


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


def fetch(cache, source=SOURCE, offline=False):
    return packages.fetch("My.Pkg", "1.0", hashlib.sha256(source).hexdigest(), cache, offline)


def place(cache, source):
    cache.mkdir()
    (cache / "My.Pkg-1.0.tar.gz").write_bytes(source)


def visible(cache):
    return [path.name for path in cache.iterdir() if path.suffix != ".lock"]


def test_a_release_is_downloaded_once_and_loses_its_top_folder(index, cache):
    with ThreadPoolExecutor(6) as pool:
        (folder,) = set(pool.map(fetch, [cache] * 6))
    assert (folder / "pkg/a.py").read_text() == "A = 1\n"
    assert (folder / "pkg/a.py").stat().st_mode & 0o7777 == 0o644
    assert (folder / "run.sh").stat().st_mode & 0o7777 == 0o755
    assert fetch(cache, offline=True) == folder
    assert index.seen == [(PAGE, None), (FILE, None)]


def test_offline_names_the_remedy_and_the_remedy_works(index, cache):
    with pytest.raises(AgentctxError, match="offline") as raised:
        fetch(cache, offline=True)
    archive = cache / "My.Pkg-1.0.tar.gz"
    assert f"Put the source archive of My.Pkg 1.0 at {archive}" in str(raised.value)
    archive.write_bytes(SOURCE)
    assert (fetch(cache, offline=True) / "run.sh").exists()
    assert index.seen == []


def test_a_placed_archive_needs_no_download_and_is_checked_against_each_pin(index, cache):
    place(cache, SOURCE)
    fetch(cache)
    with pytest.raises(AgentctxError, match="Delete it"):
        fetch(cache, b"another")
    assert index.seen == []


def test_a_download_with_the_wrong_hash_is_not_kept(index, cache):
    with pytest.raises(AgentctxError, match="has sha256"):
        fetch(cache, b"another")
    assert visible(cache) == []


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(packed({"top/a": b"", "top/../../b": b""}), id="parent"),
        pytest.param(packed({"/top/a": b""}), id="absolute"),
        pytest.param(packed({"top/a": b""}, tarfile.SYMTYPE), id="symbolic link"),
        pytest.param(packed({"top/a": b""}, tarfile.LNKTYPE), id="hard link"),
        pytest.param(packed({"top/a": b""}, tarfile.FIFOTYPE), id="pipe"),
        pytest.param(packed({"one/a": b"", "two/a": b""}), id="two folders"),
        pytest.param(packed({"top/a": bytes(1001)}), id="too large"),
        pytest.param(b"not an archive", id="not an archive"),
    ],
)
def test_an_unsafe_archive_is_refused_and_leaves_nothing(cache, source, monkeypatch):
    monkeypatch.setattr(package_index, "MAX_BYTES", 1000)
    place(cache, source)
    with pytest.raises(AgentctxError, match="Cannot unpack"):
        fetch(cache, source, offline=True)
    assert visible(cache) == ["My.Pkg-1.0.tar.gz"]


@pytest.mark.parametrize(
    "pin", [("../a", "1", "0" * 64), ("a", "1/2", "0" * 64), ("a", "1", "0"), ("", "1", "0" * 64)]
)
def test_a_malformed_pin_is_refused(cache, pin):
    with pytest.raises(AgentctxError, match="does not pin"):
        packages.fetch(*pin, cache, True)


def test_credentials_reach_the_index_and_no_other_host(index, cache, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", f"http://me:p%40ss@{index.host}/simple/")
    with serving({FILE: SOURCE}) as storage:
        elsewhere = f"http://{storage.host}{FILE}"
        index.answers[FILE] = lambda handler: handler.reply(302, Location=elsewhere)
        fetch(cache)
    login = "Basic " + base64.b64encode(b"me:p@ss").decode()
    assert index.seen == [(PAGE, login), (FILE, login)]
    assert storage.seen == [(FILE, None)]


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("http://me:hunter2@{}/hunter2/simple", "status 404"),
        ("http://hunter2@{}/hunter2\t/simple", "malformed"),
        ("http://me:hunter2/@{}/simple", "malformed"),
        ("me:hunter2@{}/simple", "no HTTP package index"),
    ],
)
def test_errors_never_show_credentials(index, cache, monkeypatch, url, reason):
    monkeypatch.setenv("PIP_INDEX_URL", url.format(index.host))
    with pytest.raises(AgentctxError, match=reason) as raised:
        fetch(cache)
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


def test_an_index_without_the_source_archive_is_named(index, cache):
    index.answers[PAGE] = b'<a href="my_pkg-1.0-py3-none-any.whl">wheel</a>'
    with pytest.raises(AgentctxError, match=f"{index.host}: it lists no source archive"):
        fetch(cache)


def silence(handler):
    handler.server.over.wait()


def trickle(handler):
    handler.reply(200)
    while not handler.server.over.wait(0.01):
        handler.wfile.write(b".")


@pytest.mark.parametrize("answer", [silence, trickle])
def test_a_slow_index_meets_the_time_limit(index, cache, monkeypatch, answer):
    monkeypatch.setattr(package_index, "DOWNLOAD_SECONDS", 0.3)
    index.answers[FILE] = answer
    with pytest.raises(AgentctxError, match="took more than"):
        fetch(cache)


def test_the_index_comes_from_the_environment_then_from_pip(home, monkeypatch):
    assert package_index.configured_index().url.startswith("http")
    settings = home.write("pip.conf", "[global]\nindex-url = http://me:secret@configured/\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(settings))
    assert package_index.configured_index().url == "http://me:secret@configured/"
    monkeypatch.setenv("UV_DEFAULT_INDEX", "work=http://uv/")
    assert package_index.configured_index().url == "http://uv/"
    monkeypatch.setenv("PIP_INDEX_URL", "http://pip/")
    assert package_index.configured_index().url == "http://pip/"


def test_without_a_pip_of_its_own_it_asks_another_interpreter(home, monkeypatch):
    other = home.write("bin/python3", f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    monkeypatch.setattr(sys, "executable", os.devnull)
    monkeypatch.setenv("PATH", str(other.parent))
    assert package_index.configured_index().url == ""
    other.chmod(0o755)
    assert package_index.configured_index().url.startswith("http")
