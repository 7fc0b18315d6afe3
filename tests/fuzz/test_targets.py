import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from subprocess import PIPE

import pytest

from tests.fuzz.targets import FINDS, NAMES


@pytest.mark.parametrize("name", NAMES)
def test_the_seeds_and_every_input_that_once_failed_keep_the_invariants(name):
    target = import_module(f"tests.fuzz.targets.{name}")
    inputs = [*target.seeds(), *(path.read_bytes() for path in sorted(FINDS.glob(f"{name}/*")))]
    assert inputs
    for data in inputs:
        target.check(data)


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("atheris"), reason="atheris has no wheel for this machine")
@pytest.mark.parametrize("name", NAMES)
def test_a_short_seeded_search_finds_nothing(home, name):
    flags = ["-runs=1000", "-seed=1", f"-artifact_prefix={home.path}/"]
    program, root = [sys.executable, "-m", "tests.fuzz"], Path(__file__).parents[2]
    search = home.spawn(name, *flags, program=program, cwd=root, stderr=PIPE, errors="replace")
    said = search.communicate()[1]
    assert (search.returncode, "Done " in said) == (0, True), said[-3000:]
