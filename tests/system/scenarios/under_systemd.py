import os
import shutil
import signal

from steps import HOME, STAGE, agentctx, run, status, until, write
from transcripts import Claude

UNITS = HOME / ".config/systemd/user"
LINK = HOME / ".local/bin/agentctx"


def unit(name="agentctx.service", field="MainPID"):
    return run("systemctl", "--user", "show", name, "--value", "-p", field).strip()


def replaced(old):
    """Waits for another daemon, which must be the one that systemd knows."""
    until(lambda: (now := status())["serves_caller"] and now["pid"] != old)
    pid = status()["pid"]
    assert str(pid) == unit()
    return pid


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

agentctx("daemon", "stop")
agentctx("usage")
assert (status()["running"], unit("agentctx.socket", "ActiveState")) == (False, "inactive")
agentctx("daemon", "restart")
replaced(pid)
print("stopped")

agentctx("daemon", "uninstall")
assert (list(UNITS.rglob("agentctx*")), unit(field="LoadState")) == ([], "not-found")
assert (status()["running"], status()["requests"]) == (False, 1)
print("uninstalled")
