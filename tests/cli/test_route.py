import codecs
import json
import stat
from xml.etree import ElementTree

import pytest

from agentctx.core.errors import UsageError
from agentctx.router import RouterConfig, demo, selfcheck
from tests.support.home import SAMPLES
from tests.support.transcripts import Claude, Codex, Gemini

LOG = "the worker went on with the next batch\n" * 200 + "commit 9f3c2ab\n" + "it went on\n" * 9


def old(id, content=LOG):
    return {"id": id, "role": "tool", "kind": "tool_result", "content": content, "age_turns": 9}


def route(home, given, out="out", **more):
    if not isinstance(given, bytes | str):
        given = json.dumps(given)
    source = home.write("in put.json", given)
    return home.run("route", source=str(source), out=out, **more)


@pytest.mark.parametrize("flags", [[], ["--no-images"]])
def test_the_selfcheck_passes_and_writes_a_private_bundle(home, flags):
    assert "Self-check: PASS" in home.cli("route", "--selfcheck", "--out", "proof", *flags).stdout
    folder = home.path / "proof"
    assert json.loads((folder / "benchmark.json").read_text())["passed"]
    assert any((folder / "images").iterdir()) != bool(flags)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.rglob("*"))}
    assert modes == {0o700, 0o600}
    for block in json.loads((folder / "plan.json").read_text())["blocks"]:
        assert all(
            (folder / name).is_file() for name in (block["artifact"] or "").split(",") if name
        )
    assert "fewer tokens" in "".join(
        ElementTree.parse(folder / "share-card.svg").getroot().itertext()
    )


def test_the_selfcheck_notices_a_lost_value(home):
    home.run("route", source=None, out="out")
    text = home.path / "out/routed.txt"
    text.write_text(text.read_text().replace(demo.VALUES[2], ""))
    failed = [k for k, held in selfcheck.checks(text.parent, RouterConfig()).items() if not held]
    assert failed == ["all_exact_anchors_preserved"]


def test_plan_prints_json_and_writes_nothing(home):
    plan = json.loads(home.cli("route", "--demo", "--plan", "--recent-turns", "99").stdout)
    assert plan["totals"]["lanes"] == {"exact": 8}
    assert not (home.path / "routed").exists()


def test_ids_neither_escape_nor_collide_nor_become_markup(home):
    ids = ["../../out", "/etc/x", "a/b", "a_b", "A_B", "", "é" * 300, "<script>", "\ud800"]
    route(home, [old(id, f"<img src=x>\n{LOG}") for id in ids], "deep/out")
    assert [path.name for path in (home.path / "deep").iterdir()] == ["out"]
    assert len(list((home.path / "deep/out/summaries").iterdir())) == len(ids)
    report = (home.path / "deep/out/report.html").read_text()
    assert "<img" not in report
    assert "&lt;script&gt;" in report


def test_a_second_run_replaces_the_bundle_and_nothing_else(home):
    route(home, [old("first")])
    notes = home.write("out/notes.md", "mine")
    route(home, [old("second")])
    assert [path.name for path in (home.path / "out/summaries").iterdir()] == ["0000-second.txt"]
    assert notes.read_text() == "mine"
    photo = home.write("out/images/holiday.png", "mine")
    with pytest.raises(UsageError, match="images is not a bundle"):
        route(home, [old("third")])
    assert photo.exists()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace('"age_turns": 9', '"age_turns": 9.0'),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_plan(home, saved):
    text = json.dumps({"blocks": [{"content": "Café"}, old("a")]}, indent=1, ensure_ascii=False)
    assert route(home, saved(text)) == route(home, text)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("", "not valid JSON"),
        (b'{"blocks": [{"content": "Caf\xe9"}]}', "not saved as UTF-8"),
        ('{"blocks": [', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"blocks": 3}', "has no blocks"),
        ('{"version": 1, "blocks": [{"content": ""},]}', "not valid JSON"),
        ('[{"content": "", "authoritive": true}]', "Spell it 'authoritative'"),
        ("[3]", r"blocks\[0\] is not an object"),
        ('[{"content": 3}]', r"Expected `str`, got `int` - at `\$.content`"),
        ('[{"content": "", "age_turns": "2"}]', "age_turns"),
        ('[{"content": "", "age_turns": 2.5}]', "age_turns"),
        ('{"blocks": []}\n{"blocks": []}', "not valid JSON: Extra data"),
        ('[{"content": "", "authoritative": "no"}]', "authoritative"),
        ('[{"content": "", "role": "boss"}]', "'boss'"),
        ('[{"id": "a"}]', "missing required field `content`"),
        ('[{"id": "a", "content": ""}, {"id": "a", "content": ""}]', "duplicate"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_is_named_and_nothing_is_written(home, given, said):
    with pytest.raises(UsageError, match=said):
        route(home, given)
    assert not (home.path / "out").exists()


def test_oversized_input_is_refused_unread(home):
    with home.write("huge.json", "[").open("ab") as file:
        file.truncate(200_000_001)
    assert "limit is 200 MB" in home.cli("route", "huge.json", code=2).stderr


def test_a_session_is_routed_by_its_id_or_its_file(home):
    session = Claude("abc123").prompt("Do not touch the lid.")
    for name in ("a.py", "b.py", "a.py", "c.py", "d.py", "e.py"):
        session.read(name, size=4000)
    path = home.add(session)
    plan = home.run("route", source="abc", out="out")
    assert plan == home.run("route", source=str(path), out="out")
    assert "read again" in plan["blocks"][1]["reason"]
    assert "user\nDo not touch the lid.\n" in (home.path / "out/routed.txt").read_text()


@pytest.mark.parametrize(
    "session", [Codex().say("Keep the lid.", "user"), Gemini().prompt("Keep the lid.")]
)
def test_other_agents_transcripts_are_routed(home, session):
    home.run("route", source=str(home.add(session)), out="out")
    assert "user\nKeep the lid.\n" in (home.path / "out/routed.txt").read_text()


@pytest.mark.parametrize(
    "path", sorted(SAMPLES.glob("homes/long/.claude/projects/*/*.jsonl")), ids=lambda p: p.stem[:8]
)
def test_a_real_session_is_halved_and_keeps_what_was_typed(home, path):
    totals = home.run("route", source=str(path), out="out", images=False)["totals"]
    text = (home.path / "out/routed.txt").read_bytes().decode()
    assert totals["routed_tokens"] <= 0.5 * totals["original_tokens"]
    assert len(text) <= 0.5 * totals["original_chars"]
    typed = []
    for record in map(json.loads, path.read_bytes().splitlines()):
        if record["type"] == "user" and not (
            record.get("isMeta") or record.get("isCompactSummary")
        ):
            content = record["message"]["content"]
            typed += [content] if isinstance(content, str) else [p.get("text") for p in content]
    typed = [each.strip() for each in typed if each and not each.startswith("<")]
    assert typed
    assert [each for each in typed if each not in text] == []
