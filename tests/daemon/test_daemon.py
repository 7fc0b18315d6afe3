import json
import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
from pathlib import Path

import genai_prices
import pytest

import agentctx
from agentctx.client import address, remote
from tests.support.home import Home, until
from tests.support.transcripts import Claude, Codex, mixed_history

MODULES = """
import sys
from agentctx.cli.main import main
try:
    main()
finally:
    print(*sys.modules, file=sys.stderr)
"""


def imported(home, *args, env=None):
    command = [sys.executable, "-c", MODULES, *args]
    done = subprocess.run(command, env=home.env | (env or {}), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split())


def test_the_daemon_runs_once_reports_itself_and_stops_cleanly(home):
    path = address.socket_path(str(home.path))
    idle = {"running": False, "pid": None, "socket": path, "requests": 0}
    assert home.json("daemon", "status").items() >= idle.items()
    daemon = home.start_daemon()
    assert home.json("daemon", "status").items() >= {"running": True, "pid": daemon.pid}.items()
    assert [stat.S_IMODE(os.stat(p).st_mode) for p in (path, os.path.dirname(path))] == [
        0o600,
        0o700,
    ]
    assert f"already running (process {daemon.pid})" in home.cli("daemon", "run", code=1).stderr
    home.cli("daemon", "stop")
    assert (daemon.wait(), os.path.exists(path)) == (0, False)
    assert "not running" in home.cli("daemon", "stop").stdout


def test_status_does_not_catch_up(home):
    home.add(Claude().turn())
    assert home.json("daemon", "status")["requests"] == 0


@pytest.mark.parametrize("watch", ["1", "0"])
def test_late_roots_and_files_held_open_are_followed(home, watch):
    home.start_daemon(env={"AGENTCTX_WATCH": watch})
    home.add(Claude().turn())
    until(lambda: home.stored() == 1)
    thread = Codex()
    with home.add(thread).open("ab", buffering=0) as held:
        for count in (2, 3, 4):
            held.write(thread.say().count(count).data[held.tell() :])
            until(lambda count=count: home.stored() == count)
    shutil.rmtree(home.path / ".claude")
    home.add(Claude("s2").turn())
    until(lambda: home.stored() == 5)


def test_results_are_the_same_with_the_daemon_down_up_or_just_killed(home):
    home.add(*mixed_history())
    env = {"TZ": "Pacific/Honolulu", "CRAM_PRICE_INPUT_PER_MTOK": "9"}

    def answers():
        commands = [["usage"], ["audit", "--repo", "../" * 20 + "work/kettle", "--days", "0"]]
        refusal = home.cli("usage", "--since", "soon", code=2).stderr
        return [refusal, *(home.json(*each, env=env, cwd=home.path / "..") for each in commands)]

    down = answers()
    daemon = home.start_daemon()
    assert answers() == down
    daemon.kill()
    daemon.wait()
    assert answers() == down
    assert not home.json("daemon", "status")["running"]
    home.start_daemon()


@pytest.mark.parametrize("watch", ["0", "1"])
def test_a_query_is_fresh_without_waiting_for_the_watcher(home, watch):
    home.start_daemon(env={"AGENTCTX_WATCH": watch})
    for count in (1, 2, 3):
        home.add(Claude(f"s{count}").turn())
        assert home.json("usage")["totals"]["requests"] == count


@pytest.mark.parametrize("command", [["usage"], ["audit", "--all"], ["daemon", "status"]])
def test_a_served_command_imports_almost_nothing(home, command):
    home.add(Claude().turn())
    home.start_daemon()
    heavy = {"sqlmodel", "mcp", "sqlite3", "msgspec", "genai_prices", "structlog", "rich", "typer"}
    loaded = imported(home, *command, "--json")
    assert not heavy & loaded
    assert command[0] != "usage" or "agentctx.views" not in loaded


def test_the_daemon_starts_without_the_mcp_sdk_and_sqlmodel():
    source = "import sys, agentctx.daemon.main; print(*{'mcp', 'sqlmodel'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", source]).split() == []


def test_a_daemon_with_other_roots_is_not_used(home):
    home.write("moved/projects/p/s.jsonl", Claude().turn().data)
    home.start_daemon()
    assert "sqlite3" not in imported(home, "usage", env={"CODEX_HOME": f"{home.path}/.codex/"})
    assert "sqlite3" in imported(home, "usage", env={"CLAUDE_CONFIG_DIR": f"{home.path}/moved"})
    assert home.stored() == 1


def test_a_frozen_daemon_does_not_hold_up_commands(home):
    home.add(Claude().turn())
    daemon = home.start_daemon()
    until(lambda: "read transcripts" in home.log())
    home.json("audit", "--all")  # Then it has nothing left to write.
    daemon.send_signal(signal.SIGSTOP)
    assert home.json("usage")["totals"]["requests"] == 1


@pytest.mark.parametrize(
    "garbage", [b"\xff\xfe\n", b"[]\n", b'{"op": 1}\n', b"x" * (17 << 20)], ids=len
)
def test_garbage_ends_only_its_own_connection(home, garbage):
    daemon = home.start_daemon()
    with remote.connect(str(home.path)) as idle, remote.connect(str(home.path)) as connection:
        connection.settimeout(30)
        try:
            connection.sendall(garbage)
            assert "error" in json.loads(connection.makefile().readline())
        except (BrokenPipeError, ConnectionResetError):
            assert len(garbage) > 16 << 20
        assert "sqlite3" not in imported(home, "usage", "--json")
        idle.shutdown(socket.SHUT_RDWR)
    assert daemon.poll() is None


def test_a_vanished_socket_and_lock_come_back(home):
    daemon = home.start_daemon()
    shutil.rmtree(address.run_folder(str(home.path)), ignore_errors=True)
    until(home.is_listening)
    until(lambda: home.json("daemon", "status")["pid"] == daemon.pid)


def test_a_home_too_long_for_a_socket_gets_a_short_private_one(home):
    deep = Home(home.write("d" * 120 + "/x", "").parent)
    try:
        deep.start_daemon()
        assert "sqlite3" not in imported(deep, "usage", "--json")
        deep.cli("daemon", "stop")
    finally:
        deep.end_processes()
        shutil.rmtree(os.path.dirname(address.socket_path(str(deep.path))))


def test_broken_settings_pause_the_daemon_without_ending_it(home):
    home.start_daemon()
    home.configure("[roots")
    until(lambda: "is not valid" in home.log())
    home.write("extra/s.jsonl", Claude().turn().data)
    home.configure('[roots]\nclaude = ["extra"]')
    until(lambda: home.stored() == 1)


def test_a_daemon_retires_when_another_version_is_installed(home):
    copy = shutil.copytree(Path(agentctx.__file__).parent, home.path / "site/agentctx")
    os.utime(copy / "core/version.py", (1e9, 1e9))
    daemon = home.start_daemon(env={"PYTHONPATH": str(copy.parent)})
    assert "sqlite3" in imported(home, "usage")
    os.utime(copy / "core/version.py")
    assert (daemon.wait(30), "retiring" in home.log()) == (75, True)


def test_a_daemon_retires_when_only_the_price_list_is_upgraded(home):
    (site := home.path / "site").mkdir()
    (site / "genai_prices").symlink_to(Path(genai_prices.__file__).parent)
    (record := site / "genai_prices-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: genai-prices\nVersion: 1\n")
    home.add(Claude().turn())
    daemon = home.start_daemon(env={"PYTHONPATH": str(site)})
    until(lambda: home.stored() == 1)
    record.rename(site / "genai_prices-2.dist-info")
    assert (daemon.wait(30), "retiring" in home.log()) == (75, True)


def test_a_detached_daemon_becomes_the_new_version(home):
    copy = shutil.copytree(Path(agentctx.__file__).parent, home.path / "site/agentctx")
    env = {"PYTHONPATH": str(copy.parent)}
    home.cli("daemon", "start", env=env)
    os.utime(copy / "core/version.py", (1e9, 1e9))
    until(lambda: home.log().count("event=listening") == 2)
    assert home.json("daemon", "status", env=env)["serves_caller"]


@pytest.mark.skipif(os.getuid() != 0, reason="only root can act as another user")
def test_another_users_process_is_refused_even_if_the_permissions_are_opened(home):
    home.start_daemon()
    folder = os.path.dirname(address.socket_path(str(home.path)))
    os.chmod(folder, 0o711)
    os.chmod(f"{folder}/daemon.sock", 0o666)
    script = """import os, socket
os.setuid(65534)
connection = socket.socket(socket.AF_UNIX)
connection.connect("daemon.sock")
print(connection.recv(99))"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, timeout=20
    )
    assert done.stdout == b"b''\n"
    assert 'event="refused another user" uid=65534' in home.log()
