import random

import pytest

from agentctx.core.events import UNEXPLAINED
from agentctx.ingest.sources.failures import MOST, errors_in


@pytest.mark.parametrize(
    "output",
    [
        "package kettle/it: build constraints exclude all Go files in /k/it",
        "--- FAIL: TestLid (0.00s)\nFAIL\nFAIL\tkettle\t0.004s\nok  \tkettle/cmd\t0.1s",
        "[lint] FAIL kettle/lid\r\n",
        "E   ModuleNotFoundError: No module named 'kettle'\n=== 1 error in 0.1s ===",
        "error: could not compile `kettle` (lib) due to 2 previous errors",
        "Tests:       1 failed, 9 passed, 10 total\nTime:        1.2 s\nRan all test suites.",
        "src/lid.ts(3,1): error TS2304: Cannot find name 'lid'.",
        "zsh: command not found: pytest",
    ],
)
def test_a_failure_shows_although_the_call_succeeded(output):
    assert errors_in("Boiling…\n" * 2000 + output, failed=False)


@pytest.mark.parametrize(
    "output",
    [
        "",
        "=== RUN   TestFailsOnError\n--- PASS: TestFailsOnError (0.00s)\nPASS\nok  \tkettle",
        "test result: ok. 9 passed; 0 failed; 0 ignored",
        "?   \tkettle/cmd\t[no test files]",
        '    12\t\treturn errors.New("cannot open the lid")',
        'lid.go:12:\t\treturn errors.New("cannot open the lid")',
    ],
)
def test_a_success_or_quoted_source_has_no_error(output):
    assert errors_in(output, failed=False) == ()


def test_an_error_keeps_its_number_wherever_it_happens():
    first = errors_in("  a_test.go:75: commit: cannot sign with /k/a1: no key\nFAIL", True)
    assert first == errors_in("FAIL\\n\tb_test.go:9: tag: cannot sign with /b: no key", True)[::-1]
    assert first[1:] == (UNEXPLAINED,)
    assert first[0] not in errors_in("a_test.go:75: commit: cannot listen", True)


def test_any_output_gives_a_few_small_numbers():
    words = ["error: ", "cannot ", "FAIL", "\n", "\\n", "\r", "İ", "\ud800", ": ", "a ", "b ", "9"]
    rng = random.Random(1)
    for _ in range(300):
        found = errors_in("".join(rng.choices(words, k=rng.randrange(200))), rng.random() < 0.5)
        assert len(set(found)) == len(found) <= MOST
        assert all(0 <= number <= 0xFFFF for number in found)
