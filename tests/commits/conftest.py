import pytest

from tests.commits.clone import Clone


@pytest.fixture
def clone(home):
    return Clone(home)
