import shutil
import socket
from datetime import UTC, datetime, timedelta

import pytest

from agentctx.core import tokens
from agentctx.router import demo
from tests.contextlayer.test_health import vocabulary  # noqa: F401 (a fixture)
from tests.doctor.support import examine, expect
from tests.support.home import until
from tests.support.transcripts import Claude


def test_a_command_is_run_only_when_asked_and_once(home):
    home.configure('[notify]\ndesktop = false\ncommand = "cat >> got"')
    expect(home, "notifications", "ok", "not run")
    assert not (home.path / "got").exists()
    home.write(home.store, "").chmod(0o644)
    assert examine(home, "permissions", "notifications", notify=True, fix=True)["repairs"]
    assert (home.path / "got").read_text().count("This is a test") == 1


@pytest.mark.parametrize("command", ['["no-such-mailer"]', '"echo ("'])
def test_a_command_that_cannot_run(home, command):
    home.configure(f"[notify]\ndesktop = false\ncommand = {command}")
    expect(home, "notifications", "fail")


@pytest.mark.slow
def test_a_failed_delivery_is_reported_until_one_succeeds(home):
    home.configure('[notify]\ndesktop = false\ncommand = "test -e mended"')
    home.add(Claude(at=(datetime.now(UTC) - timedelta(days=2)).isoformat()).turn())
    home.cli("digest", "--send", code=1)
    assert "digest --send" in expect(home, "notifications", "warn", "exited with 1")["remedy"]
    expect(home, "notifications", "fail", "exited with 1", notify=True)
    home.write("mended", "")
    home.cli("digest", "--send")
    expect(home, "notifications", "ok")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("dbus-daemon"), reason="no D-Bus")
def test_the_desktop_is_asked_without_showing_anything(home, monkeypatch):
    from threading import Event, Thread

    from jeepney import HeaderFields, message_bus, new_method_return
    from jeepney.io.blocking import open_dbus_connection

    expect(home, "notifications", "warn", "no D-Bus")
    home.start_daemon()
    bus = f"unix:path={home.path}/bus"
    policy = '<policy context="default"><allow send_destination="*"/><allow eavesdrop="true"/>'
    config = f'<busconfig><listen>{bus}</listen>{policy}<allow own="*"/></policy></busconfig>'
    home.spawn(f"--config-file={home.write('bus.conf', config)}", program=["dbus-daemon"])
    until((home.path / "bus").exists)
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus)
    expect(home, "notifications", "fail", "No notification service", notify=True)
    calls, over = [], Event()

    def serve():
        while not over.is_set():
            try:
                call = server.receive(timeout=0.05)
            except TimeoutError:
                continue
            if (name := call.header.fields.get(HeaderFields.member)) in (
                "GetCapabilities",
                "Notify",
            ):
                calls.append(name)
                reply = ("u", (1,)) if name == "Notify" else ("as", ([],))
                server.send(new_method_return(call, *reply))

    with open_dbus_connection(bus) as server:
        server.send_and_get_reply(message_bus.RequestName("org.freedesktop.Notifications"))
        (thread := Thread(target=serve, daemon=True)).start()
        assert "restart" in expect(home, "notifications", "warn", "For the daemon")["remedy"]
        home.cli("daemon", "restart", env={"DBUS_SESSION_BUS_ADDRESS": bus})
        expect(home, "notifications", "ok")
        assert set(calls) == {"GetCapabilities"}
        expect(home, "notifications", "ok", "sent", notify=True)
        assert calls.count("Notify") == 1
        over.set()
        thread.join()


def test_the_vocabulary_is_not_fetched_offline(home):
    assert not expect(home, "tokenizer", "warn", "no vocabulary")["fixable"]
    home.write(home.folders.cache / "tiktoken" / tokens.VOCABULARY, "x")
    expect(home, "tokenizer", "warn", "damaged", fix=True)


@pytest.mark.slow
def test_fix_fetches_the_vocabulary_and_tiktoken_is_tried(vocabulary, home, monkeypatch):  # noqa: F811
    def fix_with(download):
        with monkeypatch.context() as patch:  # Tests have no network.
            patch.setattr(tokens.Tokenizer, "fetch", download)
            return examine(home, "tokenizer", fix=True, env={"AGENTCTX_OFFLINE": "0"})["repairs"]

    assert not fix_with(lambda _: False)[0]["done"]
    assert fix_with(lambda _: shutil.copytree(vocabulary, home.folders.cache / "tiktoken"))
    expect(home, "tokenizer", "ok")
    monkeypatch.setenv("PYTHONPATH", str(home.write("broken/tiktoken.py", "1 / 0").parent))
    expect(home, "tokenizer", "fail", "does not run")


def test_the_chosen_model_is_checked_without_a_call(home, monkeypatch):
    def picked(name, status, words=""):
        expect(
            home, "model", status, words, env={"AGENTCTX_MODEL": name, "PATH": f"{home.path}/bin"}
        )

    picked("", "skipped")
    picked("nonsense", "fail", "not a model")
    picked("groq/x", "fail", "not on this machine")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        for name in ("OLLAMA_HOST", "GROQ_BASE_URL", "ANTHROPIC_BASE_URL"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{ours.getsockname()[1]}")
        picked("ollama/mistral", "fail", "lists no model")
        picked("groq/x", "fail", "needs a key")
        monkeypatch.setenv("GROQ_API_KEY", "dummy")
        picked("groq/x", "ok")
        picked("cli/haiku", "fail", "needs claude")
        home.write("bin/claude", "").chmod(0o755)
        picked("cli/haiku", "ok")


@pytest.mark.slow
def test_a_router_that_loses_a_value_fails(home, monkeypatch):
    expect(home, "router", "ok")
    monkeypatch.setattr(demo, "VALUES", [*demo.VALUES, "never planted"])
    expect(home, "router", "fail", "all_exact_anchors_preserved")
