import sys
import time
import traceback

import psutil
import pytest

from agentctx.models import web
from agentctx.models.access import open_model
from agentctx.models.budget import Budget
from agentctx.models.protocol import ModelError
from tests.models.server import KEY, Server, ask, failure, given, program
from tests.support.home import until

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("keys")]
each_api = pytest.mark.parametrize(
    "name", ["anthropic/claude-haiku-4-5", "openai/gpt-4o-mini", "gemini/gemini-2.5-flash"]
)


@each_api
def test_retry_after_is_obeyed(home, server, name):
    server.script = [failure(429, retry_after="0.2"), failure(529, retry_after_ms="10")]
    reply = ask(home, name)
    assert (reply.text, len(server.requests)) == ("Hi.", 3)
    assert reply.seconds >= 0.2


@each_api
@pytest.mark.parametrize(
    ("step", "attempts"),
    [
        (failure(500, retry_after_ms="1"), 3),
        (failure(500, x_should_retry="false"), 1),
        (failure(429, retry_after="3600"), 1),
        (failure(429, "insufficient_quota"), 1),
        (failure(404), 1),
        (failure(307, location="/elsewhere"), 1),
    ],
)
def test_a_refusal_ends_the_call_and_costs_nothing(home, server, name, step, attempts):
    server.script, budget = [step] * 5, Budget(1)
    with pytest.raises(ModelError, match=f"HTTP {step[0]}"):
        ask(home, name, budget=budget)
    assert (len(server.requests), budget.spent_usd) == (attempts, 0)


@each_api
@pytest.mark.parametrize("status", [401, 403])
def test_keys_are_never_shown_or_stored(home, server, name, status):
    server.script = [failure(status, f"{'x' * 575} Incorrect {KEY}")]
    with pytest.raises(ModelError) as caught:
        ask(home, name)
    assert KEY[:8] not in "".join(traceback.format_exception(caught.value))
    assert not any(KEY.encode() in f.read_bytes() for f in home.path.rglob("*") if f.is_file())


def test_a_header_is_as_secret_as_a_key_also_from_a_worker(home, server):
    home.configure('[models.gateway.headers]\nX-Corp = "Bearer ${CORP}"')
    server.script = [failure(403, "hunter2 has expired")]
    with pytest.raises(ModelError, match=r"\[hidden\] has expired"):
        ask(home, "proxy/custom", apart=True, CORP="hunter2")
    with pytest.raises(ModelError, match="CORP, which is not set"):
        ask(home, "proxy/custom")
    with pytest.raises(ModelError, match="HTTP forbids"):
        ask(home, "proxy/custom", CORP="hunter\n2")


@each_api
@pytest.mark.parametrize("step", ["stall", "trickle", (200, {}, b"<html>"), (200, {}, {})])
def test_a_call_without_an_answer_ends_and_is_charged_in_full(home, server, name, step):
    ask(home, name)  # The SDK loads much on first use.
    home.configure("[models]\ntimeout_seconds = 0.3")
    server.script, budget, began = [step], Budget(1), time.monotonic()
    with pytest.raises(ModelError, match=r"No (usable )?answer"):
        ask(home, name, budget=budget)
    assert time.monotonic() - began < 30  # Far below the default timeout, even on a busy machine.
    assert len(server.requests) <= 2
    assert budget.spent_usd > 0


@each_api
def test_a_server_that_is_down_costs_nothing(home, name, monkeypatch):
    with Server() as gone:
        gone.close()
    monkeypatch.setattr(web, "ATTEMPTS", 1)
    budget = Budget(1)
    with pytest.raises(ModelError, match="Cannot reach"):
        ask(home, name, budget=budget, **{f"{name.partition('/')[0].upper()}_BASE_URL": gone.url})
    assert budget.spent_usd == 0


@pytest.mark.parametrize("name", ["cli/haiku", "codex-cli/default", "openai/x", "bedrock/x"])
def test_offline_forbids_all_but_loopback(home, name):
    moved = "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "ANTHROPIC_BEDROCK_BASE_URL"
    for url in ("", "http://localhost.invalid", "http://127.0.0.1@box.invalid"):
        with pytest.raises(ModelError, match="AGENTCTX_OFFLINE"):
            open_model(name, given(home, **dict.fromkeys(moved, url)))


def test_what_is_missing_is_named(home, monkeypatch):
    with pytest.raises(ModelError, match="Set GROQ_API_KEY"):
        ask(home, "groq/x", GROQ_API_KEY="")
    with pytest.raises(ModelError, match="claude cannot be run"):
        ask(home, "cli/haiku")
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(ModelError, match=r"azure extra. Add it: .* install .*\[azure\]"):
        ask(home, "azure/x")


def test_the_time_limit_ends_the_whole_process_tree(home):
    source = f"""import subprocess, sys, time
child = subprocess.Popen(["/bin/sleep", "60"], start_new_session=True)
print(child.pid, file=open("{home.path}/pid", "w"), flush=True)
time.sleep(60)"""
    program(home, "claude", source)
    home.configure("[models]\ntimeout_seconds = 1.5")
    with pytest.raises(ModelError, match="No answer within"):
        ask(home, "cli/haiku", apart=True)
    pid = int((home.path / "pid").read_text())
    until(lambda: _has_ended(pid), 5)


def _has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_login_that_codex_renews_is_kept(home):
    login = home.write(".codex/auth.json", "old")
    source = """import os
os.chdir(os.environ["CODEX_HOME"])
open("new", "w").write(open("auth.json").read() + "er")
os.replace("new", "auth.json")"""
    program(home, "codex", source)
    with pytest.raises(ModelError, match="did not list its models"):
        ask(home, "codex-cli/default")
    assert login.read_text() == "older"
