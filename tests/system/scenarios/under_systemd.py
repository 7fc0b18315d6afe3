import os
import shutil
import signal
import subprocess

from steps import HOME, STAGE, agentctx, run, status, until, write
from transcripts import Claude

UNITS = HOME / ".config/systemd/user"
LINK = HOME / ".local/bin/agentctx"
SETTINGS = HOME / ".config/agentctx/settings.toml"
LOG = HOME / ".local/state/agentctx/log/daemon.log"


def unit(name="agentctx.service", field="MainPID"):
    return run("systemctl", "--user", "show", name, "--value", "-p", field).strip()


def replaced(old):
    """Waits for another daemon, which must be the one that systemd knows."""
    until(lambda: (now := status())["serves_caller"] and now["pid"] != old)
    pid = status()["pid"]
    assert str(pid) == unit()
    return pid


def unasked(old):
    """As `replaced`, but no client calls on the socket until the next daemon has started."""
    until(lambda: (new := unit()) != str(old) and LOG.exists() and f"pid={new} " in LOG.read_text())
    return replaced(old)


os.environ["CLAUDE_CONFIG_DIR"] = moved = f'{HOME}/100% "real" $work'
write(f"{moved}/projects/p/s.jsonl", Claude().turn().data)
LINK.parent.mkdir(parents=True)
LINK.symlink_to(STAGE / "venv/bin/agentctx")
assert f'ExecStart="{LINK}"' in agentctx("daemon", "install", "--dry-run")
assert not UNITS.exists()
agentctx("daemon", "start")  # Install has to take over from it.
assert "running under systemd" in agentctx("daemon", "install")
pid = status()["pid"]
assert (str(pid), os.getpriority(os.PRIO_PROCESS, pid)) == (unit(), 10)
assert unit(field="UnitFileState") == unit("agentctx.socket", "UnitFileState") == "enabled"
assert run("systemd-analyze", "--user", "verify", *UNITS.glob("agentctx.*")) == ""
until(lambda: status()["requests"] == 1)
agentctx("daemon", "install")
assert status()["pid"] == pid
print("installed")

os.kill(pid, signal.SIGKILL)
until(lambda: unit() not in ("0", str(pid)))
pid = replaced(pid)
print("restarted")

run("systemctl", "--user", "stop", "agentctx.service")
assert (status()["running"], unit(field="Result"), unit()) == (False, "success", "0")
assert "Total" in agentctx("usage")
pid = replaced(pid)
print("activated")

os.unlink(status()["socket"])
until(lambda: status()["serves_caller"])
os.kill(pid, signal.SIGKILL)
pid = replaced(pid)
print("rebound")

newer = shutil.copy(LINK.resolve(), HOME / "agentctx")
LINK.with_name("next").symlink_to(newer)
LINK.with_name("next").replace(LINK)
pid = replaced(pid)
assert "retiring" in agentctx("daemon", "logs")
print("upgraded")

restarts = int(unit(field="NRestarts"))
LINK.unlink()
until(lambda: int(unit(field="NRestarts")) > restarts + 1)
assert unit(field="StartLimitIntervalUSec") == "0"  # So it would go on for any length of time.
LINK.symlink_to(STAGE / "venv/bin/agentctx")
pid = unasked(pid)
print("reinstalled")

os.kill(pid, signal.SIGSTOP)
shutil.rmtree(HOME / ".local/state")
os.kill(pid, signal.SIGKILL)
pid = unasked(pid)
print("cleaned")

write(SETTINGS, b"timezone = ")
refused = subprocess.run([LINK, "daemon", "restart"], capture_output=True, text=True)
assert refused.returncode == 1 and "settings.toml" in refused.stderr, refused
pid = int(unit())
SETTINGS.unlink()
write(f"{moved}/projects/p/t.jsonl", Claude("t").turn().data)
until(lambda: status()["requests"] == 2)
assert status()["pid"] == pid
print("mended")

agentctx("daemon", "stop")
agentctx("usage")
assert (status()["running"], unit("agentctx.socket", "ActiveState")) == (False, "inactive")
agentctx("daemon", "restart")
replaced(pid)
print("stopped")

agentctx("daemon", "uninstall")
assert (list(UNITS.rglob("agentctx*")), unit(field="LoadState")) == ([], "not-found")
assert (status()["running"], status()["requests"]) == (False, 2)
print("uninstalled")

shutil.rmtree(UNITS.parent)
agentctx("setup", "--yes")
assert status()["under"] == "systemd"
agentctx("setup", "--undo", "--yes")
assert not UNITS.parent.exists() and not status()["running"]
print("undone")
