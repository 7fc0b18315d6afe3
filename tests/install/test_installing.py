"""agentctx as users get it: outside the checkout, with the newest dependencies, and not as root."""

import itertools
import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.models.server import KEY, Server
from tests.support import postgres
from tests.support.home import Home
from tests.support.transcripts import Claude

pytestmark = pytest.mark.slow

TESTS = Path(__file__).resolve().parents[1]
INSTALLERS = "pip", "pipx", "pipx-uv", "uv-tool", "uv-pip"
WAYS = [("pip", "wheel", "system"), ("uv-tool", "git", "3.13")]
if os.environ.get("TEST_EVERY_INSTALL"):
    WAYS = list(itertools.product(INSTALLERS, ("wheel", "git"), ("system", "3.13")))
USES = {
    "ui": ["ui", "--demo"],
    "parquet": ["export", "--demo", "--out", "requests.parquet"],
    "team": ["team", "push", "--yes"],
    "openai": ["models", "--use", "openai/gpt-4o-mini", "--test"],
}


def test_the_wheel_holds_every_file_of_the_package_and_nothing_else(wheel, checkout):
    files = (path for path in (checkout / "agentctx").rglob("*") if path.is_file())
    wanted = {str(path.relative_to(checkout)) for path in files}
    wanted.remove("agentctx/store/tables.py")  # It only generates the migration.
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == wanted
    assert {Path(name).suffix for name in held} >= {
        ".scm",
        ".yaml",
        ".css",
        ".tcss",
        ".js",
        ".json",
    }


@pytest.mark.skipif(os.getuid() != 0 or sys.platform != "linux", reason="needs Linux and root")
@pytest.mark.parametrize(("installer", "source", "python"), WAYS, indirect=["python"])
def test_a_new_installation_works_and_takes_its_extras(user, sources, installer, source, python):
    user.install(installer, sources[source], python)
    assert first_day(user) == ["audited", "installed", "initialised", "committed", "called"]

    before = interpreter(user)
    with closing(Server()) as model, closing(postgres.Postgres()) as database:
        env = {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"{model.url}/v1"}
        env |= {"AGENTCTX_TEAM_URL": (team := database.database()), "PGPASSWORD": postgres.PASSWORD}
        for extra, args in USES.items():
            follow_advice(user, extra, user.agentctx(*args, env=env, code=1))
        # Only now, so that each is seen to outlast the later ones.
        user.watch(USES["ui"], until=b"webshop")
        user.agentctx(*USES["parquet"])
        assert (user.home / "requests.parquet").read_bytes().startswith(b"PAR1")
        Home(user.home).add(Claude().prompt().turn())  # With no history, nothing is sent.
        user.agentctx(*USES["team"], env=env)
        assert database.sql("SELECT count(*) FROM agentctx.machine", team) == [(1,)]
        user.agentctx(*USES["openai"], env=env)
        assert [request.path for request in model.requests] == ["/v1/responses"]
    assert interpreter(user) == before


@pytest.mark.parametrize("python", ["system"], indirect=True)
def test_an_extra_is_added_after_the_wheel_was_deleted(user, wheel, python):
    download = shutil.copy(wheel, user.home)
    user.install("uv-tool", download, python)
    os.unlink(download)
    follow_advice(user, "ui", user.agentctx(*USES["ui"], code=1))
    user.watch(USES["ui"], until=b"webshop")


def follow_advice(user, extra, said):
    command = said.partition(f"needs the {extra} extra. Add it: ")[2].partition("\n")[0]
    assert command, said
    user.fetch("sh", "-c", command)


def first_day(user):
    names = "system/sandbox", "system/scenarios/steps.py", "system/scenarios/first_day.py"
    for name in (*names, "support/transcripts.py"):
        shutil.copy(TESTS / name, user.home)
    scenario = ["/usr/bin/python3", user.home / "first_day.py", user.program]
    done = subprocess.run(
        [user.home / "sandbox", "--systemd", *scenario],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.split()


def interpreter(user):
    return user.program.resolve().with_name("python").resolve()
