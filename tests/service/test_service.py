import os
import plistlib
import sys
from pathlib import Path

import pytest

from agentctx.client import daemon_process
from agentctx.core import caller, logs
from agentctx.core.errors import AgentctxError
from agentctx.service import launchd, notify, systemd
from agentctx.service.control import Control
from agentctx.service.spec import Spec
from tests.support.home import PROGRAM, until
from tests.support.transcripts import Claude

ROOT = Path(__file__).resolve().parents[2]

# As much of launchd as we rely on: bootout returns early, and bootstrap then fails once with 5.
LAUNCHCTL = f"""#!{sys.executable}
import os, pathlib, plistlib, subprocess, sys
verb, *rest = sys.argv[1:]
job, cooling = pathlib.Path("job"), pathlib.Path("cooling")
if verb != "print":
    print(verb, *rest, file=open("calls", "a"))
if verb == "print" and rest[0].count("/") == 2:
    sys.exit(0 if job.exists() else 113)
if verb == "bootout":
    os.kill(int(job.read_text()), 15)
    job.rename(cooling)
if verb == "bootstrap" and (job.exists() or cooling.exists()):
    cooling.unlink(missing_ok=True)
    sys.exit(5)
if verb == "bootstrap":
    plist = plistlib.loads(pathlib.Path(rest[1]).read_bytes())
    errors = open(os.devnull, "w")
    env = plist["EnvironmentVariables"]
    daemon = subprocess.Popen(plist["ProgramArguments"], env=env, stdout=errors, stderr=errors)
    job.write_text(str(daemon.pid))
"""


def reference(manager):
    home = "/home/you" if manager is systemd else "/Users/you"
    state = f"{home}/.local/state/agentctx"
    env = {
        "HOME": home,
        "PATH": f"{home}/.local/bin:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin",
    }
    spec = Spec([f"{home}/.local/bin/agentctx"], env, f"{state}/run/daemon.sock")
    names = [ROOT / manager.NAME / path.name for path in manager.paths(home)]
    return dict(zip(names, manager.render(spec), strict=True))


@pytest.mark.parametrize("manager", [systemd, launchd])
def test_the_reference_units_are_what_install_renders(manager):
    rendered = reference(manager)
    assert {path: path.read_bytes() for path in (ROOT / manager.NAME).iterdir()} == rendered


def test_without_a_manager_install_says_so_and_starts_a_detached_daemon(home):
    home.add(Claude().turn())
    assert "Would start" in home.cli("daemon", "install", "--dry-run").stdout
    assert not (home.path / ".local").exists()
    text = home.cli("daemon", "install").stdout
    assert all(part in text for part in ("no service manager", "detached", "connect all"))
    first = home.json("daemon", "status")
    assert (first["running"], first["under"], os.getsid(first["pid"])) == (
        True,
        "detached",
        first["pid"],
    )
    home.cli("daemon", "install")
    assert daemon_process.pid(str(home.path)) == first["pid"]
    home.cli("daemon", "install", env={"CODEX_HOME": "moved"})
    assert home.json("daemon", "status", env={"CODEX_HOME": "moved"})["serves_caller"]
    said = home.cli("daemon", "status").stdout
    assert "does not serve this shell" in said and "agentctx doctor" in said
    assert "event=stopped" in home.cli("daemon", "logs").stdout
    assert len(home.cli("daemon", "logs", "-n", "1").stdout.splitlines()) == 1


def test_uninstall_keeps_the_history_unless_told_to_purge(home):
    home.add(Claude().turn())
    home.configure("")
    home.cli("daemon", "start")
    until(lambda: home.stored() == 1)
    home.cli("daemon", "uninstall")
    assert home.json("daemon", "status").items() >= {"running": False, "requests": 1}.items()
    home.cli("daemon", "uninstall", "--purge", code=2)
    assert home.stored() == 1
    home.cli("daemon", "uninstall", "--purge", "--yes")
    assert (home.store.exists(), home.folders.logs.exists(), home.folders.settings.exists()) == (
        False,
        False,
        True,
    )


def test_a_daemon_that_cannot_start_says_why(home):
    home.configure("[roots")
    assert "settings.toml is not valid" in home.cli("daemon", "start", code=1).stderr


def test_the_installers_link_is_the_launcher_rather_than_the_file_behind_it(home):
    link = home.write(".local/bin/x", "").with_name("agentctx")
    link.symlink_to(PROGRAM)
    assert f"`{link} daemon run`" in home.cli("daemon", "install", "--dry-run").stdout


@pytest.fixture
def mac(home, monkeypatch):
    """Stand-ins for launchctl and osascript, which cannot run here."""
    home.write("bin/launchctl", LAUNCHCTL).chmod(0o755)
    home.write("bin/osascript", '#!/bin/sh\nprintf "%s\\0" "$@" > said').chmod(0o755)
    monkeypatch.setenv("PATH", f"{home.path}/bin:/usr/bin:/bin")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", f"{home.path}/R&D <1>")
    monkeypatch.setattr(sys, "platform", "darwin")
    return Control(caller.current(), home.folders)


def test_launchd_is_driven_through_install_restart_and_uninstall(home, mac):
    home.write("R&D <1>/projects/p/s.jsonl", Claude().turn().data)
    first = mac.install(mac.plan())
    (path,) = launchd.paths(str(home.path))
    plist = plistlib.loads(path.read_bytes())
    assert (plist["ProgramArguments"][0], plist["KeepAlive"]) == (
        PROGRAM,
        {"SuccessfulExit": False},
    )
    until(lambda: home.stored() == 1)
    assert mac.install(mac.plan()) == first
    assert (mac.stop(), mac.start() != first) == (first, True)
    assert (mac.uninstall(), path.exists(), daemon_process.pid(str(home.path))) == (
        [path],
        False,
        None,
    )

    job = f"gui/{os.getuid()}/{launchd.LABEL}"
    enable, bootout, bootstrap = (
        f"enable {job}",
        f"bootout {job}",
        f"bootstrap gui/{os.getuid()} {path}",
    )
    calls = (home.path / "calls").read_text().splitlines()
    assert calls == [enable, bootstrap, enable, bootout, bootstrap, bootstrap, bootout]


def test_a_service_file_of_the_users_own_is_neither_replaced_nor_removed(home, mac):
    path = home.write(launchd.paths(str(home.path))[0], "mine")
    with pytest.raises(AgentctxError, match="not written by agentctx"):
        mac.install(mac.plan())
    assert (mac.uninstall(), path.read_text()) == ([], "mine")


def test_on_macos_a_notifications_text_is_an_argument_and_never_script(home, mac):
    notify.desktop("Title", '" & do shell script "x')
    _, script, *texts, _ = (home.path / "said").read_text().split("\0")
    assert (texts, "shell" in script) == (["Title", '" & do shell script "x'], False)


def test_the_log_is_rotated_and_read_across_its_files(home):
    script = f"""
import pathlib, structlog
from agentctx.core import logs
logs.start(pathlib.Path({str(home.folders.log)!r}), echo=False)
for number in range(6000):
    structlog.get_logger().info("x" * 1000, number=number)"""
    assert home.spawn("-c", script, program=[sys.executable]).wait() == 0
    sizes = [path.stat().st_size for path in home.folders.logs.iterdir()]
    assert (len(sizes), max(sizes) <= logs.LARGEST) == (logs.KEPT + 1, True)
    numbers = [
        int(line.rpartition("=")[2]) for line in logs.tail(home.folders.log, 2000, follow=False)
    ]
    assert numbers == list(range(4000, 6000))


@pytest.mark.parametrize("named", ["docs", "docs/thesis"])
def test_a_purge_deletes_nothing_that_is_not_our_store(home, named):
    thesis = home.write("docs/thesis", "mine")
    home.cli("daemon", "uninstall", "--purge", "--yes", env={"CRAM_AUDIT_DB": named})
    assert thesis.read_text() == "mine"
    home.cli("usage", env={"CRAM_AUDIT_DB": "ours.db"})
    home.cli("daemon", "uninstall", "--purge", "--yes", env={"CRAM_AUDIT_DB": "ours.db"})
    assert not list(home.path.glob("ours.db*"))


def test_a_restart_keeps_the_folders_seen_at_install_and_status_outlives_bad_settings(home):
    home.cli("daemon", "install", env={"CODEX_HOME": "moved"})
    home.cli("daemon", "restart")
    home.configure("[roots")
    status = home.json("daemon", "status", env={"CODEX_HOME": "moved"}, code=1)
    assert (status["running"], status["serves_caller"], "not valid" in status["error"]) == (
        True,
        True,
        True,
    )
