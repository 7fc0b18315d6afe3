"""A wheel and a git repository of the checkout as it is now, where another user can read them."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.install import user as users
from tests.support import packages
from tests.support.home import git

ROOT = Path(__file__).resolve().parents[2]
# Read now, as each test gets an empty environment.
_NAMED = os.environ.get("TEST_PYTHON_313", "")
PYTHONS = {"system": "/usr/bin/python3", "3.13": _NAMED or shutil.which("python3.13")}


@pytest.fixture(scope="session")
def registry():
    return packages.registry_settings()


@pytest.fixture(scope="session")
def shelf():
    """Not in /tmp, which the sandbox hides."""
    with tempfile.TemporaryDirectory(prefix="agentctx-install-", dir="/var/tmp") as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture(scope="session")
def installers(shelf):
    packages.make_venv(folder := shelf / "installers", "uv", "pipx")
    users.hand_over(folder)
    return folder


@pytest.fixture(scope="session")
def checkout(shelf):
    folder = shelf / "checkout"
    for name in git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split(
        "\0"
    ):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "-m", "Release")
    users.hand_over(folder)
    return folder


@pytest.fixture(scope="session")
def wheel(shelf, checkout, installers, registry):
    """Built from the source distribution, so that one is tested too."""
    builder = users.User(tempfile.mkdtemp(dir=shelf), installers, registry)
    builder.fetch("uv", "build", "--python", PYTHONS["system"], "--out-dir", "dist", checkout)
    [built] = builder.home.glob("dist/*.whl")
    return built


@pytest.fixture
def sources(wheel, checkout):
    return {"wheel": wheel, "git": f"git+{checkout.as_uri()}"}


@pytest.fixture
def user(shelf, installers, registry):
    with tempfile.TemporaryDirectory(dir=shelf) as home:
        yield users.User(home, installers, registry)


@pytest.fixture
def python(request, user):
    path = PYTHONS[request.param]
    try:
        user.run(path or "false", "-c", "import sys; assert sys.version_info >= (3, 11)")
    except (AssertionError, OSError):
        if path == _NAMED:
            raise
        pytest.skip(f"no {request.param} Python that any user can run")
    return path
