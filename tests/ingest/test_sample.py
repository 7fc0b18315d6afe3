"""`sources --sample` keeps what counts of a transcript, and nothing of its user's."""

import json
import random
import re
import sqlite3
import zipfile
from collections import Counter
from contextlib import closing
from functools import cache
from pathlib import Path

import genai_prices.data
import pytest

import agentctx
from agentctx.core import shell
from agentctx.core.agents import AGENTS
from agentctx.core.events import Call, Result
from agentctx.core.masking.commands import without_heredocs
from agentctx.ingest.sampling import commands
from agentctx.ingest.sampling.records import Disguise
from agentctx.ingest.sampling.stand_ins import Words
from tests.support.home import samples
from tests.support.transcripts import Claude, Codex, Gemini, mixed_history

SECRETS = "Zanzibar", "acme_merger", "Müller", "hunter2", "4111111111111111", "秘密計画"
COMMANDS = [
    "cat {0}/{1}.py",
    "sed -n '10,40p;90,95p' \"{0} {1}.go\" | head -n 5",
    "cd /{0} && FOO={1} sudo tail -50 {2}.log 2>&1",
    "bash -lc 'awk \"NR>=3 && NR<=9\" {0}.c; git grep {1}'",
    "cat > {0}.md <<'EOF'\n{1} will buy {2}\nEOF\ncat {2}.txt # for {0}",
    "git commit -m 'Sell {0} to {1}' --author={2} && curl -u{0} https://{1}.example/{2}",
    "sed -i '' 's/{0} {1}/{2}/' {2}.go; awk 'NR>=7 && NR<=9 {{printf \"%d {0}\", $0}}' {1}.md",
    "sed -i.bak 's/{0}/{1}/' {2}.rs && echo {0} | tee -a {1}.txt >/dev/null",
    "awk 'NR==1,NR==4 {{print \"{1}\"}}' {0}.csv <<< '{2}'",
]


def work(home):
    """Return all that a sample must keep, in a form that has no names."""
    done, threads = Counter(), home.timelines().values()
    for thread in threads:
        touched = Counter()
        for event in thread.events:
            if isinstance(event, Call):
                is_shell = event.kind == "shell"
                made = shell.classify(event.command, event.cwd) if is_shell else event
                done[made.kind] += 1
                touched.update(made.targets)
            elif isinstance(event, Result):
                done.update(failures=event.failed, characters=event.size)
        done.update((t.action, t.start, t.end, times) for t, times in touched.items())
    checked = [(a["compared"], a["differing"]) for a in home.run("check_sources")["agents"]]
    return home.totals(), sorted(home.rows("session").values()), done, checked


def sampled(home, of=None):
    """Return another home that is a sample, and the sample's files and names as text."""
    other = home.another()
    names = home.run("sample", of=str(of or home.path), out=str(other.path))["files"]
    return other, "\n".join(f"{name}\n{text_of(other.path / name)}" for name in names)


def text_of(path):
    if not (data := path.read_bytes()).startswith(b"SQLite format"):
        return data.decode(errors="replace").replace("\\n", "\n")
    with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as db:
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        found = (db.execute(f'SELECT * FROM "{name}"').fetchall() for (name,) in tables)
        return str([tables, *found]).replace("\\n", "\n")


def words(text):
    return {word.lower() for word in re.findall(r"[A-Z]{3,}(?![a-z])|[A-Z]?[a-z]{2,}", text)}


@cache
def public_words():
    code = Path(agentctx.__file__).parent
    files = [*code.glob("ingest/**/*.py"), *code.glob("core/shell*.py")]
    listed = " ".join(m.id for each in genai_prices.data.providers for m in each.models)
    return words(" ".join(file.read_text() for file in files) + listed)


def assert_nothing_of(original, sample):
    # A short option stays, and so does the time at the start of a turn's id.
    sample = re.sub(r'xxx+| -[a-z]{3}\b|"turn_id":"[0-9a-f-]{13}', " ", sample)
    kept = {
        word
        for word in words(original) & words(sample)
        if re.search("[aeiouy]", word) and len(word) > 2
    }
    assert kept - public_words() == set()
    # Ids and paths, which may be made of ordinary words.
    long = re.compile(r"(?<![\w-])[0-9a-f]{8}-[0-9a-f-]{27}|\b\w*[a-z]\d\w{14,}|(?:/[\w.-]+){3,}")
    pieces = set(re.findall(r"[\w./-]{8,}", original))
    assert [
        each for each in pieces.intersection(re.findall(r"[\w./-]{8,}", sample)) if long.match(each)
    ] == []


@pytest.mark.slow
@pytest.mark.parametrize("sample", samples("*/*/totals.json"))
def test_a_sample_of_a_stored_home_counts_the_same_and_has_none_of_its_words(home, sample):
    home.fill_from(sample)
    if not home.run("sources")["transcripts"]:
        pytest.skip("no agent that is read")
    other, text = sampled(home)
    assert work(other) == work(home)
    files = (file for file in sample.rglob("*") if file.is_file())
    original = "\n".join(f"{file.name}\n{text_of(file)}" for file in files)
    assert_nothing_of(original, text)


def test_a_sample_laid_out_as_a_home_counts_the_same(home):
    session = Codex("c", "/own/my diary").run("cat 'a b.py'", 50, "Process exited with code 2")
    home.add(
        *mixed_history(),
        session,
        Gemini("g").prompt().reply({"input": 9}, "read_file", file_path="x"),
    )
    other, text = sampled(home)
    assert work(other) == work(home) and work(home)[2]["failures"]
    assert not re.search("kettle|diary|Fix the", text)


def test_flawed_lines_are_as_flawed_in_the_sample(home):
    session = Claude().turn().turn().turn().turn()
    a, b, c, d = session.data.splitlines()
    home.write(session.name, b"\xef\xbb\xbf%b%b\r\n\0\0\n{Zanzibar%b\n%b\n" % (a, b, c, d))
    other, text = sampled(home)
    assert (other.totals(), other.skipped()) == (home.totals(), home.skipped())
    assert home.totals()["requests"] > 1 and "Zanzibar" not in text


@pytest.mark.parametrize("agent", AGENTS)
def test_no_word_survives_in_any_place_of_any_record(agent):
    dice, disguise = random.Random(agent), Disguise(agent, Words())
    keys = "type name model content input cwd id version timestamp usage command status".split()
    keys += "text arguments tokens output path source turn_id agentType role cmd".split()
    shapes = [
        "{0}",
        "{0} {1}",
        "/{0}/{1}.py",
        "claude-{0}-4",
        "<{0}-{1}>",
        "msg_{0}",
        "file:///{0}",
    ]
    shapes += ['{{"{0}": "{1}"}}', "*** Add File: {0}\n+{1}", "1.2.3-{0}", "{0}/gpt-5", *COMMANDS]

    def text():
        return dice.choice(shapes).format(*dice.choices(SECRETS, k=3))

    def value(depth):
        if depth and (roll := dice.random()) < 0.7:
            if roll < 0.15:
                return [value(depth - 1) for _ in range(3)]
            return {dice.choice([text(), *keys]): value(depth - 1) for _ in range(4)}
        return text()

    for _ in range(60):
        made = json.dumps(disguise.value(value(3)))
        assert made.isascii() and not re.search("(?i)zanz|acme|merger|ller|hunter|41111", made)


def test_ordinary_words_and_numbers_go_too_but_a_new_count_can_be_read():
    said = {"text": "plan the next step", "cwd": "/user/token", "gitBranch": "plan"}
    call = {"name": "review", "input": {"query": "plan", "count": 731, "offset": 20}}
    record = said | {"content": [call], "prNumber": 8642, "usage": {"cachedReadTokens": 55}}
    made = Disguise("claude", Words()).value(record)
    assert not re.search("plan|step|user|token|review|731|8642", json.dumps(made))
    assert made["usage"] == {"cachedReadTokens": 55} and made["content"][0]["input"]["offset"] == 20
    assert [len(made[key]) for key in said] == [len(text) for text in said.values()]


@pytest.mark.parametrize("template", COMMANDS)
def test_a_command_keeps_its_length_and_what_it_does_to_files(template):
    stand_ins, text = Disguise("codex", Words()).stand_ins, template.format(*SECRETS)
    made = commands.command(text, stand_ins)
    before = shell.classify(without_heredocs(text), "/work")
    after = shell.classify(without_heredocs(made), stand_ins.path("/work"))
    assert (len(made), after.kind) == (len(text), before.kind)
    assert [(t.action, t.path, t.start, t.end) for t in after.targets] == [
        (t.action, stand_ins.path(t.path), t.start, t.end) for t in before.targets
    ]


def test_one_file_is_printed_and_a_session_comes_with_its_subagents(home):
    main = Claude("private-id").prompt("Sell Zanzibar").read("a.py")
    path = home.add(main.subagent("a").turn(), Claude("other").turn(), main)
    printed = home.cli("sources", "--sample", path).stdout
    assert len(printed.splitlines()) == len(main.lines) and "Zanzibar" not in printed
    for name, of in ("a.zip", path), ("b.zip", "private"):
        assert "Wrote 2 files" in home.cli("sources", "--sample", of, "--out", name).stdout
        zipfile.ZipFile(home.path / name).extractall((other := home.another()).path)
        assert list(other.rows("session").values()) == [home.rows("session")["private-id"]]
    copy = home.write("elsewhere/Zanzibar.jsonl", main.data)
    assert sampled(home, copy)[0].totals()["requests"] == 1


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--sample", "new.jsonl"], "Found no transcript"),
        (["--sample", "notes.txt"], "is not a transcript"),
        (["--sample", ".claude"], "Add --out"),
        (["--sample", ".claude", "--out", "notes.txt"], "exists already"),
        (["--out", "a.zip"], "Add --sample"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(home, args, said):
    home.add(Claude("a").turn(), Claude("b").turn())
    notes = home.write("notes.txt", "Mine\n")
    assert said in " ".join(home.cli("sources", *args, code=2).stderr.split())
    assert notes.read_text() == "Mine\n"
