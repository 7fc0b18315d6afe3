import gc
import itertools
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from agentctx.core import memo
from tests.support import forks
from tests.support.home import Home, isolated
from tests.support.project import Project

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
_NUMBERS = itertools.count()


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test runs in a scratch home, with none of the user's environment."""
    # The factory's own `mktemp` lists every earlier folder each time.
    folder = tmp_path_factory.getbasetemp() / f"home{next(_NUMBERS)}"
    folder.mkdir(0o700)
    with isolated(Home(folder), monkeypatch) as made:
        yield made


@pytest.fixture
def project(home):
    return Project(home)


def pytest_addoption(parser):
    parser.addoption(
        "--update-screens", action="store_true", help="Rewrite tests/contract/screens.txt."
    )
    parser.addoption(
        "--no-forks", action="store_true", help="Start a new interpreter for every command."
    )


def pytest_configure(config):
    forks.ENABLED = not config.getoption("--no-forks")
    gc.set_threshold(20_000)  # As the program does.


def pytest_collection_finish():
    gc.freeze()  # The modules and tests stay to the end, so the collector need not search them.


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `--dist loadgroup`, tests that share an installation run in one worker."""
    for item in items:
        for fixture in {"stage", "shelf", "programs"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(fixture))


@pytest.fixture(autouse=True)
def empty_memos():
    """What one test left in memory would spare the next from writing to its cache folder."""
    with mock.patch.object(memo, "IDLE_SECONDS", -1):
        memo.expire()
