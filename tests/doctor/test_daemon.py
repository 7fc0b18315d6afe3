import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import agentctx
from agentctx.client import address, daemon_process
from agentctx.service import launchd, systemd
from agentctx.service.spec import Spec
from tests.doctor.support import examine, expect, unprivileged, unshare
from tests.support.home import PROGRAM, until
from tests.support.transcripts import Claude

linux = pytest.mark.skipif(sys.platform != "linux", reason="systemd and inotify")


def install_unit(home, launcher=PROGRAM, **env):
    spec = Spec([launcher], {"HOME": str(home.path)} | env, "/s")
    for path, data in zip(systemd.paths(str(home.path)), systemd.render(spec), strict=True):
        home.write(path, data)
    return systemd.paths(str(home.path))[0]


@pytest.mark.parametrize("manager", [systemd, launchd])
def test_a_unit_is_read_as_it_was_written(manager):
    spec = Spec(['/é 100%/"a"\\/agentctx'], {"CODEX_HOME": "/it's = 5%%"}, "/s")
    command, env = manager.read(manager.render(spec)[0])
    assert (command[:2], env) == ([*spec.launcher, "daemon"], spec.env)


@linux
def test_a_unit_whose_program_has_moved_is_repointed_and_keeps_its_folders(home):
    unit = install_unit(home, "/gone/agentctx", CODEX_HOME="/theirs")
    expect(home, "service", "fail", "/gone/agentctx")
    expect(home, "service", "warn", "is installed, but", fix=True)
    command, env = systemd.read(unit.read_bytes())
    assert (command[0], env["CODEX_HOME"]) == (PROGRAM, "/theirs")
    assert daemon_process.pid(str(home.path)) is None


@linux
def test_a_unit_that_misses_the_shells_roots_is_rewritten(home):
    install_unit(home)
    home.write("moved/projects/a.jsonl", "")
    moved = {"CLAUDE_CONFIG_DIR": str(home.path / "moved")}
    expect(home, "service-roots", "fail", "does not follow", env=moved)
    expect(home, "service-roots", "ok", env=moved, fix=True)
    # A shell that lacks the variable must not take the root away again.
    expect(home, "service-roots", "warn", "Only it follows", fix=True)
    assert not examine(home, "service-roots", env=moved | {"AGENTCTX_AUDIT_DB": "x"}, fix=True)[
        "repairs"
    ]


@linux
@pytest.mark.slow
def test_an_installed_service_that_is_down_is_started_unless_the_user_stopped_it(home, monkeypatch):
    start = f"{PROGRAM} daemon run --under systemd >/dev/null 2>&1 &"
    manager = home.write("bin/systemctl", f'#!/bin/sh\nif [ "$2" = start ]; then {start} fi\n')
    manager.chmod(0o755)
    monkeypatch.setenv("PATH", f"{manager.parent}:/usr/bin:/bin")
    install_unit(home)
    expect(home, "service", "ok")
    expect(home, "daemon", "fail", "not running")
    expect(home, "daemon", "ok", fix=True)
    home.cli("daemon", "stop")
    expect(home, "daemon", "warn", "you have stopped it", fix=True)


def test_a_stale_socket_is_removed(home):
    path = Path(address.socket_path(str(home.path)))
    path.parent.mkdir(mode=0o700, parents=True)
    with socket.socket(socket.AF_UNIX) as left:
        left.bind(str(path))
    expect(home, "daemon", "warn", "left")
    assert path.exists()
    expect(home, "daemon", "skipped", fix=True)
    assert not path.exists()


@pytest.mark.slow
def test_a_suspended_daemon_is_resumed_and_an_open_folder_closed(home):
    process = home.start_daemon()
    expect(home, "mcp", "ok", "through the daemon")
    process.send_signal(signal.SIGSTOP)
    expect(home, "daemon", "fail", "suspended")
    expect(home, "mcp", "ok", "of its own")
    expect(home, "daemon", "ok", str(process.pid), fix=True)
    os.chmod(os.path.dirname(address.socket_path(str(home.path))), 0o755)
    assert [c["status"] for c in examine(home, "permissions", "daemon")["checks"]] == ["fail"] * 2
    assert examine(home, "permissions", "daemon", fix=True)["ok"]
    assert daemon_process.pid(str(home.path)) == process.pid


@pytest.mark.slow
def test_a_daemon_of_another_version_is_restarted_once_a_new_one_can_start(home):
    old = home.path / "old/agentctx"
    shutil.copytree(Path(agentctx.__file__).parent, old)
    with (old / "core/version.py").open("a") as file:
        file.write('VERSION = "0.0.1"\n')
    process = home.start_daemon(program=[sys.executable, "-m", "agentctx"], cwd=old.parent)
    expect(home, "daemon", "fail", "runs 0.0.1")
    home.configure("[broken")
    expect(home, "daemon", "fail", "runs 0.0.1", fix=True)
    home.configure("")
    expect(home, "daemon", "ok", fix=True, env={"AGENTCTX_AUDIT_DB": ":memory:"})
    assert daemon_process.pid(str(home.path)) not in (None, process.pid)
    expect(home, "service-roots", "ok")  # It has not taken that shell's store.


@pytest.mark.slow
def test_a_running_daemon_is_brought_to_the_shells_roots(home):
    home.start_daemon()
    home.write("moved/projects/p/s.jsonl", Claude().turn().data)
    moved = {"CLAUDE_CONFIG_DIR": str(home.path / "moved")}
    expect(home, "service-roots", "fail", "CLAUDE_CONFIG_DIR", env=moved)
    expect(home, "service-roots", "ok", env=moved, fix=True)
    assert until(home.stored) == 1


@pytest.mark.slow
def test_the_daemon_itself_says_what_it_may_not_read(home, project):
    project.init()
    home.add(Claude().turn())
    home.start_daemon(program=[*unprivileged(), PROGRAM])
    for folder in (home.path / ".claude/projects", project.root):
        folder.chmod(0)
        expect(home, "service-roots", "fail", f"may not read {folder}")
        folder.chmod(0o700)
    expect(home, "service-roots", "ok")


@pytest.mark.slow
def test_the_round_trip_starts_no_daemon_and_notices_a_tool_that_fails(home):
    expect(home, "mcp", "ok")
    assert not (home.path / ".local").exists()
    home.start_daemon(env={"XDG_CONFIG_HOME": str(home.path / "other")})
    home.write("other/agentctx/settings.toml", "[broken")
    expect(home, "mcp", "fail", "not valid")
    home.write("other/agentctx/settings.toml", "")
    expect(home, "mcp", "ok")


@linux
@pytest.mark.slow
@pytest.mark.parametrize(("limit", "value"), [("watches", 3), ("instances", 0)])
def test_watches_that_run_out_with_and_without_a_daemon(home, limit, value):
    for number in range(10):
        home.write(f".claude/projects/{number}/a.jsonl", "")
    script = f'echo {value} > /proc/sys/user/max_inotify_{limit} && exec "$@"'
    limited = [*unshare("-Ur"), "sh", "-c", script, "sh", PROGRAM]
    expect(home, "watches", "ok")
    done = subprocess.run([*limited, "doctor", "--only", "watches", "--json"], capture_output=True)
    (row,) = json.loads(done.stdout)["checks"]
    assert f"sysctl fs.inotify.max_user_{limit}=" in row["remedy"]
    home.start_daemon(program=limited)
    until(lambda: "cannot watch" in home.log())
    expect(home, "watches", "warn", f"max_user_{limit}")
    home.cli("daemon", "restart")
    expect(home, "watches", "ok")
