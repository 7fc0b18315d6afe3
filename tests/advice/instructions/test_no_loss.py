"""Whatever the files look like, a move loses no line, and its undo restores every byte."""

import codecs
import random

import pytest

from tests.advice.instructions.shop import POLICY, Shop, facts

ORDER = "Never round {} twice."
PIECES = [
    "The café's total for the {} is in euros.  ",
    "```sh\n# not a heading of {}\n\n## nor this\n```",
    "~~~\n# {}\n~~~",
    "### Part {}\n\nIt is the smallest.",
    "| a | b |\n|---|---|\n| {} | 2 |",
    "<!-- a note on {} -->",
    "A form feed \f and a separator \u2028 are in the line of {}.",
    "\tThe tab is part of {}.",
    ORDER,
]
ENCODINGS = [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")]
# The file with the text, the other files, and the links to the first.
LAYOUTS = [
    ("CLAUDE.md", {}, []),
    ("AGENTS.md", {}, ["CLAUDE.md", "GEMINI.md"]),
    ("AGENTS.md", {"CLAUDE.md": "@AGENTS.md", "billing/AGENTS.md": "\ufeffOld.\r\nNo end"}, []),
    ("docs/agent règles.md", {"billing/CLAUDE.md": ""}, ["CLAUDE.md", "AGENTS.md"]),
    ("docs/agents.md", {"CLAUDE.md": "See @docs/agents.md now.\r\n"}, []),
]


def document(chance):
    parts = [POLICY.strip()]
    for number, title in enumerate(["Billing", "Billing", "Sending (`mail/`)"]):
        heading = chance.choice([f"## {title}", f"## {title} ##", f"{title}\n---"])
        pieces = [each.format(chance.random()) for each in chance.sample(PIECES, 4)]
        gap = chance.choice(["\n", "\n\n", "\n \n\n"])
        parts.append(heading + gap + "\n\n".join([facts(f"part {number}", 30), *pieces]))
    chance.shuffle(parts)
    return "\n\n".join(parts) + chance.choice(["", "\n", "\n\n"])


def lines_of(data):
    text = data.decode("utf-16" if data.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig")
    return [line for line in text.replace("\r\n", "\n").split("\n") if line.strip()]


@pytest.mark.parametrize(("name", "others", "links"), LAYOUTS)
def test_no_line_is_lost_and_undoing_restores_every_byte(home, name, others, links):
    shop = Shop(home, {name: ""} | others).with_codex()
    for link in links:
        (shop.root / link).symlink_to(name)
    for seed in range(4):
        chance = random.Random(f"{name} {others} {seed}")
        text, ends = document(chance), chance.choice([["\n"], ["\r\n"], ["\n", "\r\n"]])
        text = "".join(chance.choice(ends) if each == "\n" else each for each in text)
        mark, encoding = ENCODINGS[seed % 3]
        shop.write({name: mark + text.encode(encoding)})
        before, old = shop.state(), lines_of(text.encode())
        shop.move()

        after = shop.state()
        data = after[shop.root / name][1]
        left = lines_of(data)
        held = [lines_of(data) for is_link, data in after.values() if data and not is_link]
        every = [line for lines in held for line in lines]
        assert all(every.count(line) >= old.count(line) for line in old), seed
        assert all(every.count(line) == 1 for line in old if line.startswith("- Fact")), seed
        assert not any(line.startswith("- Fact") for line in left), seed
        assert {line for line in old if line.startswith(("Never", "Write"))} <= set(left), seed
        assert data.startswith(mark) and all(after[shop.root / link][0] for link in links)
        if ends == ["\r\n"]:
            assert "\n" not in data.decode(encoding).replace("\r\n", ""), seed

        # Every other time the file has changed since, so that its backup is of no use.
        added = "\r\n\r\n## New\r\n".encode(encoding) if seed % 2 else b""
        home.write(shop.root / name, added, "ab")
        shop.undo()
        for path in name, *links:
            is_link, data = before[shop.root / path]
            before[shop.root / path] = is_link, data + added
        assert shop.state() == before, seed
