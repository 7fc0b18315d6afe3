import re
from pathlib import Path

TESTS = Path(__file__).parent
README = (TESTS.parent / "README.md").read_text()


def test_every_promise_has_a_test_named_after_it():
    section = README.partition("## Promises")[2].partition("\n## ")[0].partition("\n- ")[2]
    promises = [re.findall(r"\w+", each.replace(",", "").lower()) for each in section.split(".")]
    names = {"test_" + "_".join(words) for words in promises if words}
    sources = "".join(path.read_text() for path in TESTS.rglob("test_*.py"))
    assert len(names) > 10
    assert not names - set(re.findall(r"^def (test_\w+)", sources, re.M))
