import pytest
from hypothesis import HealthCheck, settings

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


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test runs in a scratch home, with none of the user's environment."""
    with isolated(Home(tmp_path_factory.mktemp("home")), monkeypatch) as made:
        yield made


@pytest.fixture
def project(home):
    return Project(home)


def pytest_addoption(parser):
    parser.addoption(
        "--update-screens", action="store_true", help="Rewrite tests/contract/screens.txt."
    )
