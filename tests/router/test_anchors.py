import json
import string
from itertools import pairwise

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from agentctx.router.anchors import find
from tests.support.home import SAMPLES

PROSE = ["See {}.", "Use {}, then stop", "it ({}) is", "[{}]", 'a "{}" b', "'{}'", "`{}`", "{}"]
LOGS = ["12:00:01 INFO got={} took=3ms", "WARN value: {}\nnext", "\x1b[31m{}\x1b[0m"]


def settings_of(value):
    """Pairs of a text and the value as it is written there."""
    for form in PROSE + LOGS:
        yield form.format(value), value
    for escape in (True, False):
        written = json.dumps(value, ensure_ascii=escape)[1:-1]
        for each in (written, written.replace("/", "\\/")):
            for form in ('{{"a": "{}"}}', '["one\\n{}\\ntwo"]', '"say \\"{}\\"\\t"'):
                yield form.format(each), each


def assert_survives(value):
    for text, written in settings_of(value):
        start = text.index(written)
        found = find(text)
        assert any(a.start <= start and start + len(written) <= a.end for a in found), (text, found)


def form(template, *parts):
    return st.tuples(*parts).map(lambda values: template.format(*values))


def one(words):
    return st.sampled_from(words.split())


word = st.text(string.ascii_lowercase, min_size=3, max_size=9)
upper = word.map(str.upper)
accented = form("{}{}{}", word, one("é ü ñ ø 日本"), word)
number = st.integers(0, 255)
port = st.integers(80, 65535)
host = form("{}.{}.{}", word, word, one("com org example internal"))
name = form("{}.{}", word | accented, one("py ts go rs md json yaml csv"))
amount = st.integers(1000, 10**10).map(lambda cents: f"{cents / 100:,.2f}")
euros = amount.map(lambda text: text.translate(str.maketrans(",.", ".,")))
digest = st.binary(min_size=32, max_size=32).map(bytes.hex)
ulid = form("0{}", st.text("0123456789ABCDEFGHJKMNPQRSTVWXYZ", min_size=25, max_size=25))
VALUES = {
    "url": form("{}://{}:{}/{}?{}={}", one("https s3 redis git+ssh"), host, port, word, word, port),
    "email": form("{}+{}@{}", word, word, host),
    "remote": form("git@{}:{}/{}.git", host, word, word),
    "uuid": st.uuids().map(str),
    "ulid": ulid | ulid.map(str.lower) | form("{}_{}", word, ulid),
    "hash": st.builds(lambda text, size: text[:size], digest, st.integers(7, 64)),
    "date": st.datetimes().map(lambda at: f"20{at.year % 100:02}{at.isoformat()[4:]}Z"),
    "money": form("{}{}", one("$ £ € CAD$"), amount) | form("{} {}", euros, one("€ EUR")),
    "variable": form("{}_{}", upper, upper),
    "path": form("{}/{}/{}", one("/srv ~ . .. src other"), word | accented, name) | name,
    "spaced": form("/home/{}/{} {}/{}", word, word.map(str.title), word | accented, name),
    "windows": form("{}:\\{}\\My {}\\{}", one("C D"), word | accented, word, name),
    "number": st.integers(10**5, 10**20).map(str),
    "line": form("{}:{}", name, port),
    "test": form("tests/{}.py::test_{}[{}-{}]", word, word, word, number),
    "version": form("{}{}.{}.{}{}", one("v 1"), number, number, number, one("0 -rc.1 +build5")),
    "address": form("{}:{}", host | st.ip_addresses(v=4), port) | st.ip_addresses(v=4).map(str),
    "ticket": form("#{}", port) | form("X{}-{}", upper, port),
    "flag": form("--{}-{}={}", word, word, word | port) | form("--{} {}", word, port),
}


@pytest.mark.parametrize("kind", VALUES)
@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(data=st.data())
def test_planted_values_survive(kind, data):
    assert_survives(data.draw(VALUES[kind]))


@pytest.mark.skipif(not SAMPLES.exists(), reason="no samples")
def test_listed_values_survive():
    for value in (SAMPLES / "exact-values.txt").read_text(encoding="utf-8").splitlines():
        assert_survives(value)
        assert [anchor.value for anchor in find(f"We saw {value}, twice.")] == [value]


@pytest.mark.parametrize(
    "value",
    [
        "https://en.example.org/wiki/Set_(maths)",
        "C:\\Program Files (x86)\\tool\\run.exe",
        "src\\tools\\run.py",
        "/Users/me/Library/Application Support/Code",
        "notes/My Plans/first draft.md",
        "app/[slug]/page.tsx",
        "--out=/home/me/My Project/a.py",
        "2026-03-04 10:11:12,345",
        "1 234,56 €",
        "[::1]:8080",
        "2001:db8::1",
        "$HOME/.cache/tool",
        "1,234,567",
        "/workspace",
        "/data/year=2026/a.csv",
        "o'neil@example.com",
        "tests.test_a.Case.test_b",
        "$5",
    ],
)
def test_awkward_values_survive(value):
    assert_survives(value)


WHOLE = r"""
    c:\temp\x.txt d:\repos\app\main.py Z:\tools\a.exe src\new\a.py src\nlp\a.py c:\temp
    src/routes/users.$userId.tsx routes/$id.tsx /home/me/Q&A/notes.md /home/me/a,b/c.txt
    /data/हिन्दी/फ़ाइल.txt /data/ไฟล์ที่/a.txt src/**/*.ts **/*.ts src/*.{ts,tsx} tests/test_*.py
    --features=[a,b] ^18.2.0 click==8.1.7 >=2.0,<3 uvicorn[standard]~=0.30 click>=8,<9
    PORT=8080 AWS_REGION=eu-west-1 CI=true TZ=UTC ${FOO:-bar} DEBUG=app:*
    TestFoo/sub_case com.acme.FooTest#testBar parser::parses_empty -Xmx512m -Werror
    python3.12 go1.22 node:20-alpine jdbc:oracle:thin:@host:1521/x magnet:?xt=urn:btih:abc
    !482 gh-1234 $2/month ₩5000 migrations/0042_add_x shop/0042_add_x 1db.example.com:443
"""


@pytest.mark.parametrize("value", [*WHOLE.split(), "/home/me/John's Files/a.txt", "R$ 10,50"])
def test_values_are_taken_whole_and_alone(value):
    assert_survives(value)
    assert [anchor.value for anchor in find(f"We saw {value}, twice.")] == [value]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("go test -race and rm -rf it", ["-race", "-rf"]),
        ('["rm", "-rf"]', ["-rf"]),
        ('DIR="$(dirname "$0")" make', ['DIR="$(dirname "$0")"']),
        ("It costs $3.", ["$3"]),
        ('NAME="a b" make', ['NAME="a b"']),
        ("**src/a.py** and src/b.py's self.name", ["src/a.py", "src/b.py"]),
        (r'"one\na.py\nb.py"', ["a.py", "b.py"]),
    ],
)
def test_surroundings_tell_what_is_a_value(text, values):
    assert [anchor.value for anchor in find(text)] == values


@pytest.mark.parametrize(
    "text",
    [
        "self.name = other.value + a/b - total/count",
        "this and/or that, e.g. read/write",
        "<p>Hello</p></div></span><br/> // note",
        "12:30:45 ERROR WARNING SELECT THESE WORDS",
        "   120→    return reply.json()\n   121\tconsole.log(rows[1:20], 0.25)",
        'echo $1; "if x:\\n    pass"',
        "awk '{print $2}'; cd $1; WHERE id = $1 LIMIT $2",
        "-import os\n-return -value\nx = -step + f(-size), well-known",
        "use serde_json::from_str; std::mem::size_of, json::to_string(x), Vec::with_capacity",
        "/* note */ /** doc */ a*b, x&y, it's <td>1.5</td> !0",
    ],
)
def test_code_is_not_taken_for_values(text):
    assert find(text) == []


@seed(1)
@settings(max_examples=500, deadline=None, database=None)
@given(st.lists(one('\\ \\n / . : - -- [ ] " $ € C: a.py 12 A_B \\u00e9 = x') | st.just(" ")))
def test_anchors_are_slices_in_order(pieces):
    text = "".join(pieces)
    found = find(text)
    assert all(a.value and a.value == text[a.start : a.end] for a in found)
    assert all(a.end <= b.start for a, b in pairwise(found))
